"""`pixelproof restyle`."""

import os
from typing import Any

import click

from pixelproof.apps.restyling.params import AddRestyled, Restyle
from pixelproof.cli.declared import takes, working
from pixelproof.cli.output import Result
from pixelproof.errors import InputError
from pixelproof.params import options_of


@click.command()
@takes(AddRestyled, Restyle)
def restyle(given: dict[str, Any]) -> Result:
    """Give drawings a photographic look. Run it again to resume: no image is paid for twice."""
    params = _asked(given)
    with working(params, "Restyling") as progress:
        from pixelproof.apps.restyling import folders, restyling

        if isinstance(params, AddRestyled):
            done = folders.restyle_from_folder(params, progress=progress)
        else:
            done = (
                restyling.dry_run(params) if params.dry_run else restyling.restyle(params, progress=progress)
            )
    return Result(done.as_json(), str(done), 0 if done.got_through else 1)


def _asked(given: dict[str, Any]) -> AddRestyled | Restyle:
    if "file" in given:
        if others := [
            options_of(Restyle)[name].spelled for name in given if name not in options_of(AddRestyled)
        ]:
            raise InputError(f"--from calls no model, so it does not go with {', '.join(others)}.")
        return AddRestyled.of(given)
    if "model" not in given:
        raise InputError("Name an image-edit model with --model, or a folder of images with --from.")
    # Whoever set this for the SDK does not expect their images to go to OpenAI.
    return Restyle.of(given | {"base_url": given.get("base_url") or os.environ.get("OPENAI_BASE_URL")})
