"""`credentials add`, `list` and `remove`."""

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
    from treadle.platform.credentials import Credentials
    from treadle.platform.home import LOCAL_USER, Home
    from treadle.sdk.credentials import Credential

    with plain_errors():
        if user is not None and header is not None:
            raise InputError("Give --user or --header, not both.")
        label = "Password" if user is not None else header or "API key"
        secret = typer.prompt(label, hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read(65536)
        credential = Credential(
            kind="password" if user is not None else "header" if header else "api_key",
            secret=secret.strip("\r\n") if user is not None else secret.strip(),
            user=user or "",
            header=header or "Authorization",
            hosts=tuple(hosts or ()),
        )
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
