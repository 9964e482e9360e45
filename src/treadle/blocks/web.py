"""Web pages as text."""

import asyncio

from typing_extensions import TypedDict

from treadle.sdk import BlockError, Context, Request, Response, block


class Page(TypedDict):
    text: str
    title: str


@block("web.read")
async def read(ctx: Context, url: str) -> Page:
    """Read a web page as plain text, without its menus, footers and comments. Scripts are not run.

    Args:
        url: The page's URL.

    Returns:
        text: The page's main text.
        title: Its title, or empty text if it has none.
    """
    response = await ctx.http(Request("GET", url, {"Accept": "text/html, application/xhtml+xml, */*;q=0.8"}))
    page = await asyncio.to_thread(_page, response)
    if not page["text"].strip():
        raise BlockError(f"{response.url} has no readable text. It may need JavaScript or a login.")
    return page


def _page(response: Response) -> Page:
    encoding, kind = response.charset, response.media_type
    text = response.content.decode(encoding or "utf-8", errors="replace").removeprefix("\ufeff")
    if kind in ("text/html", "application/xhtml+xml") or "content-type" not in response.headers:
        # Given bytes, trafilatura works out the encoding.
        return _extract(text if encoding else response.content)
    if kind.startswith("text/"):
        return {"text": text, "title": ""}
    raise BlockError(f"{response.url} is {kind}, not a web page. Use http.request or http.download.", permanent=True)


def _extract(html: str | bytes) -> Page:
    import trafilatura

    tree = trafilatura.load_html(html)
    if tree is None:
        return {"text": "", "title": ""}
    title = " ".join((tree.findtext("head/title") or tree.xpath("string(//h1)")).split())
    return {"text": trafilatura.extract(tree, include_comments=False) or "", "title": title}
