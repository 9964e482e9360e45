"""Single sign-on. A browser is redirected through these, so they are no part of the API."""

import functools
from typing import TYPE_CHECKING

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse

from treadle.errors import NotFound
from treadle.platform.accounts.guesses import token_guess
from treadle.platform.accounts.sso import sign_on
from treadle.platform.accounts.tokens import new_token
from treadle.server import cookies
from treadle.server.auth import ClientAddress
from treadle.server.common import TheHome

if TYPE_CHECKING:
    from treadle.platform.accounts.oidc import Provider

public = APIRouter(prefix="/sso", include_in_schema=False)


@functools.cache
def _provider() -> "Provider":
    settings = cookies.account_settings()
    if settings.oidc_issuer is None:
        raise NotFound("Single sign-on is not set up.")
    from treadle.platform.accounts.oidc import Provider

    return Provider(settings, f"{settings.address}/sso/callback")


@public.get("/start")
def start_sso() -> RedirectResponse:
    secret = new_token()
    response = RedirectResponse(_provider().authorization_url(secret), 303)
    cookies.SIGN_ON.write(response, secret)
    return response


@public.get("/callback")
def finish_sso(
    home: TheHome, client: ClientAddress, request: Request, state: str = "", code: str = ""
) -> RedirectResponse:
    provider = _provider()
    with token_guess(home, client):
        identity = provider.identify(cookies.SIGN_ON.read(request), state=state, code=code)
    login = sign_on(home, identity, cookies.account_settings().open_domains, client)
    response = RedirectResponse("/", 303)
    cookies.SIGN_ON.write(response, "")
    cookies.set_login(response, login.token)
    return response
