"""Takes a model's reasoning off the front of its reply. Tags that are part of the answer stay."""

import re
from collections.abc import Callable

_NAMES = "think|thinking|thought|reasoning|reflection|scratchpad|seed:think"
_OPEN = rf"<(?:{_NAMES})>|\[think\]|◁think▷"
_LONGEST_TAG = len("<scratchpad>")
_OPENING = re.compile(rf"\s*({_OPEN})", re.IGNORECASE)
_LANDMARKS = re.compile(
    rf"""
      ```.*?``` | `[^`\n]*` | (?<![\w\\])"(?:[^"\\\n]|\\.)*"(?!\w)    # code, or a JSON string
    | [{{\[,:]\s*"(?:[^"\\]|\\.)*"(?=\s*[,:\]}}])                     # a JSON string with raw line breaks
    | (?<=\w[ ])</(?:{_NAMES})>(?=[ ](?-i:[a-z])|[.,;:)])              # a tag used as a word in a sentence
    | (?P<open>{_OPEN})
    | (?P<close></(?:{_NAMES})>|\[/think\]|◁/think▷)
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def without_reasoning(text: str) -> str:
    answer = _after_tagged_reasoning(text)
    if answer == text:
        # Some chat templates put the opening tag in the prompt, so the reply has only the closing one.
        first_tag = next((each for each in _LANDMARKS.finditer(text) if each.lastgroup), None)
        if first_tag and first_tag.lastgroup == "close":
            answer = _after_tagged_reasoning(text[first_tag.end() :])
    return answer.strip()


def _after_tagged_reasoning(text: str) -> str:
    while opening := _OPENING.match(text):
        closing = re.search(re.escape(f"{opening[1][0]}/{opening[1][1:]}"), text, re.IGNORECASE)
        text = text[closing.end() :] if closing else ""
    return text


class AnswerStream:
    """Passes streamed text on once it is past any tagged reasoning."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._held: str | None = ""

    def feed(self, piece: str) -> None:
        if self._held is None:
            self._on_text(piece)
            return
        self._held += piece
        answer = _after_tagged_reasoning(self._held).lstrip()
        if answer and (answer[0] not in "<[◁" or len(answer) >= _LONGEST_TAG):
            self._held = None
            self._on_text(answer)

    def finish(self) -> None:
        if self._held and (answer := without_reasoning(self._held)):
            self._on_text(answer)
