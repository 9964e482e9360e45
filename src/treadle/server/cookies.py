"""Cookies, and what keeps another site from using them."""

import functools
import hmac
from dataclasses import dataclass

from fastapi import Response
from fastapi.requests import HTTPConnection

from treadle import limits
from treadle.errors import Forbidden
from treadle.platform.accounts.settings import AccountSettings
from treadle.platform.accounts.tokens import digest

CSRF_HEADER = "X-CSRF-Token"

account_settings = functools.cache(AccountSettings.read)


@dataclass(frozen=True)
class Cookie:
    base_name: str
    seconds: int
    http_only: bool = True

    @property
    def _name(self) -> str:
        """Browsers let no sibling domain set a cookie with this prefix."""
        return f"__Host-{self.base_name}" if account_settings().is_https else self.base_name

    def read(self, connection: HTTPConnection) -> str:
        return connection.cookies.get(self._name, "")

    def write(self, response: Response, value: str) -> None:
        """An empty value removes it."""
        age, secure = self.seconds if value else 0, account_settings().is_https
        response.set_cookie(self._name, value, age, secure=secure, httponly=self.http_only, samesite="lax")


LOGIN = Cookie("treadle_login", limits.LOGIN_SECONDS)
CSRF = Cookie("treadle_csrf", limits.LOGIN_SECONDS, http_only=False)
SIGN_ON = Cookie("treadle_sso", 600)


def csrf_token(login_token: str) -> str:
    return digest(f"csrf {login_token}")


def set_login(response: Response, token: str) -> None:
    LOGIN.write(response, token)
    CSRF.write(response, csrf_token(token))


def clear_login(response: Response) -> None:
    LOGIN.write(response, "")
    CSRF.write(response, "")


def refuse_forgery(connection: HTTPConnection, login_token: str) -> None:
    """A browser sends cookies whichever page asks it to."""
    if connection.scope["type"] == "websocket":
        if "origin" not in connection.headers:
            raise Forbidden("A WebSocket that uses a login must send an Origin header.")
        refuse_other_origins(connection)
    elif connection.scope["method"] not in ("GET", "HEAD", "OPTIONS"):
        refuse_other_origins(connection)
        if not hmac.compare_digest(connection.headers.get(CSRF_HEADER, "").encode(), csrf_token(login_token).encode()):
            raise Forbidden(f"With a login, a change needs the login's `csrf_token` in the {CSRF_HEADER} header.")


def refuse_other_origins(connection: HTTPConnection) -> None:
    settings, host = account_settings(), connection.headers.get("host")
    ours = {None, settings.address, f"https://{host}", *(() if settings.is_https else (f"http://{host}",))}
    if connection.headers.get("origin") not in ours:
        advice = f"Open it at {settings.address}." if settings.address else "Behind a proxy, set TREADLE_URL."
        raise Forbidden(f"The request came from a page that is not at Treadle's address. {advice}")
