"""Small agent files, and the requests that the library's tests repeat."""

from tests.support.served import ok


def saying(text, name="Greeter"):
    return f"""\
# Says one thing.
treadle: 1
name: {name}
nodes:
  say: {{block: text.template, with: {{template: {text}}}}}  # The words.
outputs: {{said: say.text}}
"""


def nesting(reference, name="Parent"):
    return f"""\
# Calls another.
treadle: 1
name: {name}
nodes:
  call:
    block: flow.agent
    agent: {reference}
outputs: {{said: call.said}}
"""


def add(api, file):
    return ok(api.post("/agents", content=file), 201)["id"]


def save(api, agent, file, base, **options):
    return api.post(f"/agents/{agent}/versions", content=file, params={"base_version": base, **options})


def share(api, agent, teammate, right):
    return ok(api.post(f"/agents/{agent}/shares", json={"email": teammate.email, "right": right}))


def source(api, agent, version):
    return ok(api.get(f"/agents/{agent}/versions/{version}"))["source"]


def start(api, agent, **body):
    return api.post(f"/agents/{agent}/runs", params={"wait": 60}, json={"inputs": {}, **body})


def said(api, agent, **body):
    [text] = ok(start(api, agent, **body))["outputs"]["said"]
    return text
