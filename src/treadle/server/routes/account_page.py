"""The page behind one-time links and /login. It loads nothing from elsewhere."""

from importlib.resources import files

from fastapi import APIRouter, Response

public = APIRouter(include_in_schema=False)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _file(name: str, media_type: str) -> Response:
    return Response((files("treadle.server") / "pages" / name).read_bytes(), headers=_HEADERS, media_type=media_type)


@public.get("/setup")
@public.get("/invitation")
@public.get("/reset")
@public.get("/login")
def account_page() -> Response:
    return _file("account.html", "text/html")


@public.get("/account.js")
def account_script() -> Response:
    return _file("account.js", "text/javascript")


@public.get("/account.css")
def account_style() -> Response:
    return _file("account.css", "text/css")
