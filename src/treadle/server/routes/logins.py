from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from pydantic import Field

from treadle import limits
from treadle.platform.accounts import logins, tickets
from treadle.platform.accounts.users import User
from treadle.server import cookies
from treadle.server.auth import Anyone, ClientAddress, OwnsAccount
from treadle.server.common import API, Body, Name, TheHome
from treadle.store.tickets import TicketKind

router = APIRouter(prefix=API, tags=["logins"])
# Another site must not log a visitor in as someone else.
public = APIRouter(prefix=API, tags=["logins"], dependencies=[Depends(cookies.refuse_other_origins)])

Email = Annotated[str, Field(max_length=320)]
Password = Annotated[str, Field(max_length=limits.PASSWORD_CHARACTERS[1], repr=False)]


class PasswordLogin(Body):
    email: Email
    password: Password


class PasswordChange(Body):
    current_password: Password = ""
    """Not needed if you have none yet."""
    new_password: Password


class TicketToken(Body):
    token: Annotated[str, Field(max_length=200, repr=False)]
    """What follows `#` in the link."""


class Redemption(TicketToken):
    password: Password
    email: Email | None = None
    """Needed only for the first admin."""
    name: Name | None = None


@dataclass(frozen=True)
class LoggedIn:
    user: User
    csrf_token: str
    """Send it as `X-CSRF-Token` with each change. The cookie `treadle_csrf` holds it too."""


@dataclass(frozen=True)
class LoginMethods:
    sso: bool
    """Whether a browser can be sent to `/sso/start`."""


@dataclass(frozen=True)
class TicketPurpose:
    kind: TicketKind
    email: str | None


def _logged_in(response: Response, login: logins.Login) -> LoggedIn:
    cookies.set_login(response, login.token)
    return LoggedIn(login.user, cookies.csrf_token(login.token))


@public.get("/login/methods")
def get_login_methods() -> LoginMethods:
    """What there is besides a password."""
    return LoginMethods(sso=cookies.account_settings().oidc_issuer is not None)


@public.post("/login")
def log_in(home: TheHome, client: ClientAddress, body: PasswordLogin, response: Response) -> LoggedIn:
    """Start a login, which a cookie carries."""
    return _logged_in(response, logins.log_in(home, body.email, body.password, client))


@router.post("/logout", status_code=204)
def log_out(home: TheHome, caller: Anyone, response: Response) -> None:
    """End this login."""
    logins.log_out(home, caller)
    cookies.clear_login(response)


@router.put("/me/password", status_code=204)
def change_password(
    home: TheHome, caller: OwnsAccount, client: ClientAddress, body: PasswordChange, response: Response
) -> None:
    """Set your password and end all your logins. If you came with one, you get new cookies."""
    if login := logins.change_password(home, caller, body.current_password, body.new_password, client):
        cookies.set_login(response, login.token)


@public.post("/tickets/inspect")
def inspect_ticket(home: TheHome, client: ClientAddress, body: TicketToken) -> TicketPurpose:
    """What a one-time link is for. This does not use it up."""
    ticket = tickets.inspect_ticket(home, body.token, client)
    return TicketPurpose(ticket.kind, ticket.email)


@public.post("/tickets/redeem")
def redeem_ticket(home: TheHome, client: ClientAddress, body: Redemption, response: Response) -> LoggedIn:
    """Use a one-time link to become the first admin, accept an invitation or reset a password; and log in."""
    login = tickets.redeem_ticket(
        home, body.token, email=body.email, name=body.name or "", password=body.password, client=client
    )
    return _logged_in(response, login)
