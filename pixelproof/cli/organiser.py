import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result
from pixelproof.errors import InputError


@click.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["organiser", "adjudicator", "none"]),
    help="An organiser may do everything, and an adjudicator only rule on cases. It changes an existing login's "
    "role; none shuts it out.  [default: organiser]",
)
@click.option(
    "--reset", is_flag=True, help="Give an existing login a new password and API token, and unlock it."
)
@prints_result
def organiser(name: str, role: str | None, reset: bool) -> Result:
    """Make a login with a generated password and an API token, or change its role."""
    open_database()
    from pixelproof.apps.console import logins

    user = logins.find_login(name=name)
    if user and role and not reset:
        logins.set_role(user=user, role=role)
        return Result({"name": name, "role": role}, f"Login: {name}\nRole: {role}")
    if role == logins.NONE and not user:
        raise InputError(f"There is no login {name!r}.")
    role = role or logins.usual_role(user)
    password, token = logins.create_login(name=name, role=role, reset=reset)
    text = f"Login: {name}\nRole: {role}\nPassword: {password}\nAPI token: {token}"
    return Result({"name": name, "role": role, "password": password, "token": token}, text)
