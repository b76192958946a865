import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result


@click.command()
@click.argument("name")
@click.option("--reset", is_flag=True, help="Give an existing login a new password and API token.")
@prints_result
def organiser(name: str, reset: bool) -> Result:
    """Make a login for the admin, with a generated password and an API token."""
    open_database()
    from pixelproof.apps.console.organisers import create_organiser

    password, token = create_organiser(name=name, reset=reset)
    text = f"Login: {name}\nPassword: {password}\nAPI token: {token}"
    return Result({"name": name, "password": password, "token": token}, text)
