"""One-time links: for the first admin, for an invitation, and to reset a password. Each carries a ticket."""

import time
from dataclasses import dataclass, field

from sqlalchemy import Connection

from treadle import limits
from treadle.errors import Conflict, InputError, NotFound
from treadle.platform.accounts.audit import audit
from treadle.platform.accounts.guesses import token_guess
from treadle.platform.accounts.logins import Login, set_password, start_login
from treadle.platform.accounts.passwords import hash_password
from treadle.platform.accounts.tokens import digest, new_id, new_token
from treadle.platform.accounts.users import User, add_user, checked_email, get_user
from treadle.platform.home import LOCAL_USER, Home
from treadle.store import tickets as store
from treadle.store.paging import Page, Paging
from treadle.store.tickets import Ticket, TicketKind
from treadle.store.users import password_hash, user_by_email, user_by_id

_SPENT = "This link has been used, has expired or is incomplete. Ask an admin for a new one."


@dataclass(frozen=True)
class Issued:
    ticket: Ticket
    token: str = field(repr=False)

    def link(self, address: str) -> str:
        """Browsers never send a fragment, so the token stays out of logs."""
        return f"{address}/{self.ticket.kind}#{self.token}"


def issue(connection: Connection, kind: TicketKind, email: str | None, *, admin: bool, by: str) -> Issued:
    """It replaces any earlier ticket for that address."""
    now, token = time.time(), new_token()
    seconds = limits.INVITATION_SECONDS if kind == "invitation" else limits.TICKET_SECONDS
    ticket = Ticket(new_id("tkt"), kind, email, admin, by, now, now + seconds)
    if email:
        store.delete_tickets(connection, email=email)
    store.insert_ticket(connection, digest(token), ticket)
    return Issued(ticket, token)


class Tickets:
    """What an admin does with them."""

    def __init__(self, home: Home, actor_id: str = LOCAL_USER) -> None:
        self._database, self._actor_id = home.database, actor_id

    def invite(self, email: str, *, admin: bool = False) -> Issued:
        email = checked_email(email)
        with self._database.write() as connection:
            if user_by_email(connection, email):
                raise Conflict(f"There is already a user with the address {email}.")
            issued = issue(connection, "invitation", email, admin=admin, by=self._actor_id)
            audit(connection, self._actor_id, "invitation.create", issued.ticket.id, email=email, is_admin=admin)
        return issued

    def invitations(self, paging: Paging) -> Page[Ticket]:
        with self._database.read() as connection:
            return store.list_invitations(connection, time.time(), paging)

    def revoke_invitation(self, invitation_id: str) -> None:
        with self._database.write() as connection:
            if not store.delete_tickets(connection, id=invitation_id, kind="invitation"):
                raise NotFound("There is no such invitation.")
            audit(connection, self._actor_id, "invitation.revoke", invitation_id)

    def offer_reset(self, user_id: str) -> Issued:
        with self._database.write() as connection:
            user = get_user(connection, user_id)
            if user.is_disabled:
                raise Conflict(f"{user.email} is disabled.")
            audit(connection, self._actor_id, "password.offer_reset", user_id)
            return issue(connection, "reset", user.email, admin=user.is_admin, by=self._actor_id)


def inspect_ticket(home: Home, token: str, client: str) -> Ticket:
    with token_guess(home, client), home.database.read() as connection:
        ticket = store.live_ticket(connection, time.time(), digest=digest(token))
        if ticket is None or (ticket.kind == "setup" and user_by_id(connection, LOCAL_USER)):
            raise NotFound(_SPENT)
        return ticket


def redeem_ticket(home: Home, token: str, *, email: str | None, name: str, password: str, client: str) -> Login:
    """A request that is refused leaves the ticket unused."""
    ticket = inspect_ticket(home, token, client)
    email = checked_email(email or ticket.email or "")
    if ticket.email not in (None, email):
        raise InputError(f"This link is for {ticket.email}.")
    hashed = hash_password(password)
    with home.database.write() as connection:
        if ticket.kind == "reset":
            user = _claim_reset(connection, ticket, email)
        else:
            user = join(connection, ticket, email, name)
        set_password(connection, user, hashed)
        return start_login(connection, user.id, method=ticket.kind, client=client)


def join(connection: Connection, ticket: Ticket, email: str, name: str) -> User:
    """Use up an invitation, or a ticket for the first admin."""
    _claim(connection, ticket)
    user = add_user(connection, email, admin=ticket.is_admin, name=name, by=None)
    if ticket.kind == "invitation":
        audit(connection, user.id, "invitation.accept", ticket.id)
    elif user.id != LOCAL_USER:
        raise NotFound(_SPENT)  # Another server's link was quicker.
    return user


def _claim_reset(connection: Connection, ticket: Ticket, email: str) -> User:
    user = user_by_email(connection, email)
    if user is None or user.is_disabled:
        raise NotFound(_SPENT)
    # The user is locked before the ticket, as in a change of password, so the two cannot deadlock.
    password_hash(connection, user.id, lock=True)
    _claim(connection, ticket)
    audit(connection, user.id, "password.reset", user.id)
    return user


def _claim(connection: Connection, ticket: Ticket) -> None:
    if not store.delete_tickets(connection, id=ticket.id):
        raise NotFound(_SPENT)
