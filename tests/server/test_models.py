from tests.support.model import Completion, completion_answer
from tests.support.served import Served, add_agent, ok, start_run

AGENT = "nodes: {ask: {block: ai.text, with: {prompt: Hi}}}\noutputs: {text: ask.text}"
OPENAI = "openai:gpt-5.4-mini"


def test_a_users_own_model_and_key_serve_their_runs_alone(tmp_path, server):
    server.routes["/v1/chat/completions"] = lambda request: completion_answer(request.json, Completion("Hello"))
    with Served(tmp_path / "home", env={"OPENAI_BASE_URL": f"{server.url}/v1"}) as served:
        mine, other = served.user(), served.user()
        assert "needs an API key" in mine.patch("/models", json={"chosen": OPENAI}).json()["detail"]
        changed = mine.patch("/models", json={"chosen": OPENAI, "keys": {"openai": " sk-mine-1234\n"}})
        assert (ok(changed)["default"], "sk-mine" in changed.text) == (OPENAI, False)
        assert start_run(mine, add_agent(mine, AGENT))["outputs"] == {"text": ["Hello"]}
        assert [each.headers["authorization"] for each in server.received] == ["Bearer sk-mine-1234"]
        assert ok(mine.get("/credentials"))["items"] == []

        theirs = ok(other.get("/models"))
        assert theirs["default"].startswith("local:")
        assert [each["ready"] for each in theirs["items"] if each["name"] == OPENAI] == [False]
        assert other.post(f"/agents/{add_agent(other, AGENT)}/runs", json={"model": OPENAI}).status_code == 422
        assert ok(mine.patch("/models", json={"chosen": None, "keys": {"openai": None}})) == theirs


def test_a_bad_choice_changes_nothing(api):
    before = ok(api.get("/models"))
    for body in (
        {"chosen": "nothing"},
        {"chosen": "local:/etc/x.gguf", "keys": {"groq": "k"}},
        {"keys": {"local": "k"}},
        {"keys": {"groq": " "}},
    ):
        assert api.patch("/models", json=body).status_code == 422
    assert ok(api.get("/models")) == before
