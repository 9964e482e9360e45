import pytest

import treadle

NOT_SENT = "[dry run: not sent]"


def test_reads_happen_and_writes_are_listed_as_they_would_be_sent(run, server):
    server.routes |= {"/user": {"name": "Ada"}, "/orders": {"id": 1}}
    agent = f"""
    nodes:
      user: {{block: http.request, with: {{url: {server.url}/user}}}}
      order: {{block: http.request, with: {{url: {server.url}/orders, method: POST}}, links: {{json.for: user.body.name}}}}
      mail: {{block: http.request, with: {{url: {server.url}/mail, method: PUT}}, links: {{json.order: order.body.id}}}}
    outputs:
      id: order.body.id
    """
    record = run(agent, dry_run=True, review_writes=True)
    assert (record.status, record.dry_run, record.outputs) == ("succeeded", True, {"id": [NOT_SENT]})
    assert [each.method for each in server.received] == ["GET"]
    assert [(each.step, each.call, each.request) for each in record.writes] == [
        ("order", "http", {"method": "POST", "url": f"{server.url}/orders", "json": {"for": "Ada"}}),
        ("mail", "http", {"method": "PUT", "url": f"{server.url}/mail", "json": {"order": NOT_SENT}}),
    ]


def test_a_step_that_needs_the_real_result_says_so_and_others_still_fail(run, server):
    nodes = {
        "order": {"block": "http.request", "with": {"url": server.url, "method": "POST"}},
        "total": {"block": "math.calculate", "with": {"operation": "add", "b": 1}, "links": {"a": "order.body.price"}},
    }
    record = run({"nodes": nodes, "outputs": {"total": "total.result"}}, dry_run=True)
    assert (record.status, record.outputs) == ("succeeded", {"total": [NOT_SENT]})
    assert record.warnings[0].startswith("Node 'total': It needs the result of a write that was held back.")
    nodes["missing"] = {"block": "http.request", "with": {"url": f"{server.url}/none"}, "after": "total.result"}
    assert run({"nodes": nodes}, dry_run=True).status == "failed"


def test_a_dry_run_sees_its_own_changes_of_state_and_keeps_none(run):
    agent = """
    nodes:
      before: {block: state.get, with: {key: k}}
      keep: {block: state.set, with: {key: k, value: 5}, after: before.value}
      later: {block: state.get, with: {key: k}, after: keep.value}
      fresh: {block: state.only_new, with: {items: [a]}}
    outputs: {before: before.value, later: later.value, fresh: fresh.items}
    """
    first = run(agent, dry_run=True)
    assert first.outputs == run(agent).outputs == {"before": [None], "later": [5], "fresh": [["a"]]}
    assert {"set": "k", "value": 5} in [each.request for each in first.writes]


def test_a_dry_run_stays_dry_when_it_is_continued(run, server):
    agent = f"""
    nodes:
      send: {{block: http.request, with: {{url: {server.url}, method: POST}}, review: true}}
    """
    record = run(agent, dry_run=True, id="one")
    treadle.approve(record.reviews[0].id)
    with pytest.raises(treadle.InputError, match="only one is a dry run"):
        run(agent, id="one")
    assert (len(treadle.resume("one").writes), server.received) == (1, [])


def test_a_real_run_is_not_continued_as_a_dry_one(run):
    agent = "nodes: {ask: {block: flow.review, with: {value: 1}}}"
    run(agent, id="one")
    with pytest.raises(treadle.InputError, match="only one is a dry run"):
        run(agent, id="one", dry_run=True)


def test_a_block_of_ones_own_is_held_back_too(run, tmp_path, monkeypatch):
    (tmp_path / "blocks").mkdir()
    (tmp_path / "blocks" / "mine.py").write_text(
        "from pathlib import Path\nfrom treadle.sdk import block\n\n"
        "@block('mine.touch', effect='write')\ndef touch(path: str) -> int:\n"
        "    '''Touch.'''\n    Path(path).touch()\n    return 1\n"
    )
    monkeypatch.setenv("TREADLE_BLOCKS", str(tmp_path / "blocks"))
    target = tmp_path / "touched"
    nodes = {"it": {"block": "mine.touch", "with": {"path": str(target)}}}
    record = run({"nodes": nodes, "outputs": {"result": "it.result"}}, dry_run=True)
    assert (record.outputs, record.writes[0].request) == ({"result": [NOT_SENT]}, {"path": str(target)})
    assert not target.exists()


def test_a_pinned_node_gives_what_it_gave_before(run, server):
    server.routes["/list"] = [1, 2]
    agent = f"""
    agents:
      two:
        name: Two
        inputs: {{items: {{type: array}}}}
        nodes: {{}}
        outputs: {{item: [inputs.items.0, inputs.items.1]}}
    nodes:
      get: {{block: http.request, with: {{url: {server.url}/list}}}}
      each: {{block: flow.agent, agent: two, links: {{items: get.body}}}}
      ask: {{block: flow.review, links: {{value: get.status}}}}
    outputs: {{items: each.item}}
    """
    first = run(agent)
    server.routes["/list"] = [3]
    pinned = run(agent, pins={"get": first.id})
    treadle.approve(pinned.reviews[0].id)
    pinned = treadle.resume(pinned.id)
    assert (pinned.status, pinned.outputs, len(server.received)) == ("succeeded", {"items": [1, 2]}, 1)
    assert pinned.warnings == [f"Node 'get' does not run: its output is pinned from {first.id}."]
    assert run(agent, pins={"each": first.id}).outputs == {"items": [1, 2]}


@pytest.mark.parametrize(
    ("pins", "message"),
    [
        ({"gett": "first"}, "Did you mean 'get'"),
        ({"get": "nothing"}, "There is no run"),
        ({"get": "first"}, "did not succeed"),
        ({"next": "first"}, "did not run"),
    ],
)
def test_a_pin_with_nothing_behind_it_is_refused(run, server, pins, message):
    agent = f"""
    nodes:
      get: {{block: http.request, with: {{url: {server.url}/none}}}}
      next: {{block: time.now, after: get.body}}
    """
    run(agent, id="first")
    with pytest.raises(treadle.InputError, match=message):
        run(agent, pins=pins)


def test_a_pinned_value_keeps_its_secret_only_for_a_run_that_has_it(run, server):
    server.routes["/"] = ""
    agent = f"""
    inputs: {{token: {{type: string, secret: true}}}}
    nodes:
      line: {{block: text.template, with: {{template: "key {{{{ t }}}}"}}, links: {{values.t: inputs.token}}}}
      get: {{block: http.request, with: {{url: {server.url}}}, links: {{query.q: line.text}}}}
    """
    run(agent, {"token": "first-secret"}, id="first")
    run(agent, {"token": "first-secret"}, pins={"line": "first"})
    run(agent, {"token": "other-secret"}, pins={"line": "first"})
    assert [each.query["q"] for each in server.received[1:]] == [["key first-secret"], ["key [secret:inputs/token]"]]


def test_a_placeholder_is_not_pinned_into_a_run_that_would_send_it(run, server):
    agent = f"""
    nodes:
      make: {{block: http.request, with: {{url: {server.url}, method: POST}}}}
      tell: {{block: http.request, with: {{url: {server.url}, method: POST}}, links: {{json.id: make.body.id}}}}
    """
    run(agent, id="dry", dry_run=True)
    with pytest.raises(treadle.InputError, match="only a dry run"):
        run(agent, pins={"make": "dry"})
    assert (len(run(agent, pins={"make": "dry"}, dry_run=True).writes), server.received) == (1, [])
