from tests.support.served import add_agent, ok, start_run

AGENT = """treadle: 1
inputs: {suffix: {type: string}, token: {type: string, secret: true}}
nodes:
  get: {block: http.request, with: {url: URL/word}}
  line: {block: text.template, with: {template: "{{ word }}{{ suffix }}"}, links: {values.word: get.body, values.suffix: inputs.suffix}}
  send: {block: http.request, with: {url: URL/post, method: POST}, links: {json: line.text}}
outputs: {line: line.text}
"""
INPUTS = {"suffix": "!", "token": "open sesame"}


def draft(client, source, **body):
    return client.post("/draft-runs?wait=100", json={"source": source, **body})


def test_a_draft_runs_with_its_agents_state_and_makes_no_version(api, other, served):
    agent = add_agent(api, "nodes: {keep: {block: state.set, with: {key: k, value: 7}}}")
    start_run(api, agent)
    source = "treadle: 1\nnodes: {get: {block: state.get, with: {key: k}}}\noutputs: {k: get.value}"
    assert ok(draft(api, source, agent=agent))["outputs"] == {"k": [7]}
    assert ok(draft(api, source))["outputs"] == {"k": [None]}
    assert ok(api.get(f"/agents/{agent}"))["latest_version"] == 1
    assert draft(other, source, agent=agent).status_code == 404
    ok(api.post(f"/agents/{agent}/shares", json={"email": other.email, "right": "run"}))
    assert draft(other, source, agent=agent).status_code == 403
    assert draft(served.user(scopes=["runs:write"]), source).status_code == 403
    assert draft(api, "treadle: 1\nnodes: {a: {block: nothing}}").json()["problems"][0]["node"] == "a"


def test_one_node_is_tried_as_it_is_now_on_what_it_was_given_before(api, other, server):
    server.routes |= {"/word": "Hello", "/post": "ok"}
    source = AGENT.replace("URL", server.url)
    only = {"node": "line", "run": ok(draft(api, source, inputs=INPUTS))["id"]}
    server.received.clear()
    tried = ok(draft(api, source.replace("{{ word }}", "{{ word | upper }}"), only=only))
    assert (tried["status"], tried["outputs"], server.received) == ("succeeded", {"text": ["HELLO!"]}, [])
    assert draft(other, source, only=only).status_code == 404
    assert "did not have" in draft(api, source.replace("get", "fetch"), only=only).json()["detail"]
    assert "'token'" in draft(api, source.replace(", secret: true", ""), only=only).json()["detail"]


def test_a_run_of_a_version_takes_pins_and_can_be_dry(api, other, server):
    server.routes |= {"/word": "Hello", "/post": "ok"}
    source = AGENT.replace("URL", server.url).removeprefix("treadle: 1\n")
    agent = add_agent(api, source)
    body = {"inputs": INPUTS, "dry_run": True, "pins": {"get": start_run(api, agent, INPUTS)["id"]}}
    server.received.clear()
    run = ok(api.post(f"/agents/{agent}/runs?wait=100", json=body))
    assert ([each["request"]["json"] for each in run["writes"]], server.received) == (["Hello!"], [])
    assert '"status":"succeeded"' in api.get(f"/runs/{run['id']}/events").text
    assert other.post(f"/agents/{add_agent(other, source)}/runs", json=body).status_code == 404


def test_a_trial_says_what_it_is_and_never_runs_a_node_that_was_skipped(api, server):
    source = f"""treadle: 1
name: Gate
nodes:
  check: {{block: flow.if, with: {{condition: true, value: 1}}}}
  send: {{block: http.request, with: {{url: "{server.url}/post", method: POST}}, after: check.else}}
  last: {{block: data.value, links: {{value: [check.then, send.status]}}}}
"""
    only = {"node": "last", "run": ok(draft(api, source))["id"]}
    tried = ok(api.get(f"/runs/{ok(draft(api, source, only=only))['id']}/overview"))
    assert (tried["name"], tried["only"], tried["pins"]) == ("Gate (only last)", only, {"check": only["run"]})
    assert (tried["outputs"], tried["warnings"]) == ({"value": [1]}, [])
    assert "might now" in draft(api, source.replace("check.else", "check.then"), only=only).json()["detail"]

    asking = source.replace("after: check.else", "review: true")
    waiting = ok(draft(api, asking))["id"]
    ok(api.post(f"/runs/{waiting}/cancel"))
    unasked = asking.replace(", review: true", "")
    assert "might now" in draft(api, unasked, only={"node": "last", "run": waiting}).json()["detail"]
    assert server.received == []


def test_a_run_gives_its_file_but_not_the_agents_that_it_borrowed(api, other):
    child = add_agent(api, "nodes: {one: {block: data.value, with: {value: 1}}}")
    run = ok(draft(api, f"treadle: 1\nnodes: {{call: {{block: flow.agent, agent: {child}@1}}}}"))["id"]
    document = ok(api.get(f"/runs/{run}/document"))
    assert (document["nodes"]["call"]["agent"], document["agents"]) == (f"{child}@1", {})
    assert other.get(f"/runs/{run}/document").status_code == 404
    ok(api.post(f"/agents/{child}/shares", json={"email": other.email, "right": "run"}))
    shared = f"/runs/{start_run(other, child)['id']}/document"
    assert [*ok(other.get(shared))["nodes"]] == ["one"]
    ok(api.delete(f"/agents/{child}/shares/{other.user_id}"))
    assert other.get(shared).status_code == 404
