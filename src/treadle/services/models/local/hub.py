"""Gets a GGUF file from a Hugging Face repository: once, and after that without the network."""

import json
import re
import sys
from pathlib import Path

import httpx2
import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError, OfflineModeIsEnabled

from treadle.sdk.errors import Refused

_QUANTISATIONS = ("q4_k_m", "q4_k", "q5_k_m", "q4_0", "q5_k", "q6_k", "q8_0", "f16")
_NOT_A_MODEL = re.compile(r"mmproj|imatrix", re.IGNORECASE)
_SHARD = re.compile(r"-\d{5}(?=-of-\d{5}\.gguf$)")
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


def fetch(source: str) -> Path:
    """`source` is ORG/REPO or ORG/REPO/FILE.gguf."""
    owner, name, *inner = source.split("/", 2)
    folder = hub.cached_assets_path("treadle", namespace=f"{owner}/{name}", subfolder="".join(inner) or "default")
    pointer = folder / "location.txt"
    with FileLock(folder / "lock"):
        if pointer.is_file() and (known := Path(pointer.read_text(encoding="utf-8"))).is_file():
            return known
        print(f"Fetching {source} from Hugging Face. This happens once.", file=sys.stderr)
        try:
            path = _download(f"{owner}/{name}", "".join(inner), folder)
        except (httpx2.HTTPError, HFValidationError, LocalEntryNotFoundError, OfflineModeIsEnabled) as error:
            raise _as_refusal(error) from error
        pointer.write_text(str(path), encoding="utf-8")
        return path


def _as_refusal(error: Exception) -> Refused:
    status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
    if status in (401, 403, 404) or isinstance(error, HFValidationError):
        return Refused(
            "There is no such file here, and Hugging Face has no such model that you may read. "
            "Check the name; for a gated or private model, set HF_TOKEN.",
            permanent=True,
        )
    return Refused(f"Its first use needs Hugging Face, which cannot be reached: {str(error)[:200]}")


def _download(repository: str, wanted: str, folder: Path) -> Path:
    info = hub.model_info(repository)
    files = sorted(each.rfilename for each in info.siblings or [])

    def get(file: str) -> Path:
        return Path(hub.hf_hub_download(repository, file, revision=info.sha))

    if chosen := choose_gguf(files, wanted):
        paths = [get(each) for each in chosen]
        return paths[0]

    from treadle.services.models.local.convert import Checkpoint

    weights = [each for each in files if re.fullmatch(r"model(-\d+-of-\d+)?\.safetensors", each)]
    if not weights or not set(files) >= set(_DESCRIPTIONS[:3]):
        raise Refused("It holds no GGUF file. Name a GGUF repository; most end in -GGUF.", permanent=True)
    texts = {each: get(each).read_text(encoding="utf-8") for each in _DESCRIPTIONS if each in files}
    config, tokenizer, settings = (json.loads(texts[each]) for each in _DESCRIPTIONS[:3])
    # Checked before the weights, which are large, are fetched.
    checkpoint = Checkpoint(config, tokenizer, texts.get("chat_template.jinja") or settings.get("chat_template"))
    checkpoint.write_gguf([get(each) for each in weights], folder / "partial")
    return (folder / "partial").replace(folder / "model-q8_0.gguf")


def choose_gguf(files: list[str], wanted: str) -> list[str]:
    """The wanted file or a middling quantisation, with all of its shards in order. Empty if there is no GGUF."""
    models = [each for each in files if each.lower().endswith(".gguf") and not _NOT_A_MODEL.search(each)]
    if wanted and wanted not in models:
        raise Refused(f"It has no {wanted}. Its GGUF files: {', '.join(models[:20]) or 'none'}.", permanent=True)
    preferred = (each for kind in _QUANTISATIONS for each in models if kind in each.lower())
    chosen = wanted or next(preferred, models[0] if models else "")
    return sorted(each for each in models if _SHARD.sub("", each) == _SHARD.sub("", chosen))
