"""`credentials add`, `list`, `remove`, `new-key` and `rotate-key`."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from treadle.cli.terminal import AsJson, local_time, plain_errors, print_json, print_table, say
from treadle.errors import InputError

app = typer.Typer(help="Keep API keys and passwords, encrypted.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The slot that nodes name with `credential:`.")]


@app.command()
def add(
    name: Name,
    user: Annotated[str | None, typer.Option(help="Make it a user and password, sent as Basic.")] = None,
    header: Annotated[str | None, typer.Option(help="Send the secret in this header. Needs --host.")] = None,
    hosts: Annotated[
        list[str] | None, typer.Option("--host", help="Send it only here: host, host:port or *.domain.")
    ] = None,
) -> None:
    """Add or replace a credential. By default it is an API key, sent as a bearer token.

    The secret is asked for, or read from standard input, so that it stays out of your shell's history.
    """
    from treadle.platform.credentials import Credentials, make_credential
    from treadle.platform.home import LOCAL_USER, Home

    with plain_errors():
        if user is not None and header is not None:
            raise InputError("Give --user or --header, not both.")
        label = "Password" if user is not None else header or "API key"
        secret = typer.prompt(label, hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read(65536)
        credential = make_credential(secret, user=user, header=header, hosts=hosts or ())
        Credentials(Home(), LOCAL_USER).add(name, credential)
    say(f"Saved. Use it on a node with `credential: {name}`.")


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List credentials. Their secrets are never shown."""
    from treadle.platform.credentials import Credentials
    from treadle.platform.home import LOCAL_USER, Home

    with plain_errors():
        found = Credentials(Home(), LOCAL_USER).list()
    if as_json:
        print_json({"items": [asdict(each) for each in found]})
        return
    rows = ([each.name, each.kind, local_time(each.created_at), ", ".join(each.hosts) or "any"] for each in found)
    print_table(["NAME", "KIND", "ADDED", "HOSTS"], rows, empty="No credentials yet.")


@app.command()
def remove(name: Name) -> None:
    """Remove a credential."""
    from treadle.platform.credentials import Credentials
    from treadle.platform.home import LOCAL_USER, Home

    with plain_errors():
        Credentials(Home(), LOCAL_USER).remove(name)
    say(f"Removed {name}.")


@app.command("new-key")
def print_new_key() -> None:
    """Print a random key for TREADLE_SECRET_KEY. Nothing changes."""
    from treadle.store.vault import new_key

    print(new_key())


@app.command("rotate-key")
def rotate(
    finish: Annotated[bool, typer.Option("--finish", help="Make no new key, and drop the earlier ones.")] = False,
) -> None:
    """Encrypt every secret with a new key. Servers may keep running, and it is safe to interrupt.

    With TREADLE_SECRET_KEY, set that to NEW,OLD first.
    """
    from treadle.platform.home import Home
    from treadle.platform.key_rotation import rotate_key

    with plain_errors():
        home = Home()
        rotation = rotate_key(home, finish=finish)
    say(f"Secrets encrypted with the new key: {rotation.encrypted:,}.")
    last_step = "`treadle credentials rotate-key --finish`"
    if home.vault.is_from_environment and finish:
        say("Take the earlier keys out of TREADLE_SECRET_KEY. Older backups still need them.")
    elif home.vault.is_from_environment:
        say(f"Restart every server and worker with this TREADLE_SECRET_KEY, and then run {last_step}.")
    elif finish:
        say(f"{home.vault.source} now holds only the new key. Older backups need your copy of the earlier one.")
    else:
        say(f"Back up {home.vault.source}. It keeps the earlier keys too, until you run {last_step}.")
    if rotation.unreadable:
        say(f"Secrets that none of the keys opens, and were left alone: {rotation.unreadable:,}.", "red")
        raise typer.Exit(1)
