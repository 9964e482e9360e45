"""The builder's canvas, as a mouse meets it."""

import re

from playwright.sync_api import expect

from tests.support.served import ok

_DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector("#canvas").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


class Canvas:
    def __init__(self, app, agent=None):
        self.page = app.open(f"/build/{agent}" if agent else "/build")
        self.cards = self.page.locator(".react-flow__node")
        self.links = self.page.locator(".react-flow__edge")
        expect(self.page.get_by_role("button", name="Fit the view")).to_be_visible()

    def card(self, name, kind="node"):
        return self.page.get_by_role("group", name=f"{kind} {name}", exact=True)

    def pin(self, name, pin, kind="node"):
        """`pin` is such as "in:text" or "out:rows"."""
        return self.card(name, kind).locator(f'[data-pin="{pin}"]')

    def select(self, name, kind="node", **options):
        self.card(name, kind).click(position={"x": 12, "y": 8}, **options)

    def hold(self, start, end):
        """Presses on `start`, and moves to `end`: an element, or a distance."""
        start.hover()
        x, y = _centre(start)
        self.page.mouse.down()
        self.page.mouse.move(*((x + end[0], y + end[1]) if isinstance(end, tuple) else _centre(end)), steps=4)

    def drag(self, start, end):
        self.hold(start, end)
        self.page.mouse.up()

    def pick(self, name):
        self.page.get_by_role("option", name=re.compile(f"^{re.escape(name)} ")).click()

    def drop_file(self, name, text):
        self.page.evaluate(_DROP, [name, text])

    def save(self, api, version):
        """The version as the server has it."""
        self.page.get_by_role("button", name="Save", exact=True).click()
        expect(self.page.get_by_text(f"Version {version}", exact=True)).to_be_visible()
        expect(self.page).to_have_url(re.compile("/build/agt_"))
        return ok(api.get(f"/agents/{self.page.url.rpartition('/')[2]}/versions/{version}"))


def _centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
