"""Profiles from the admin, beside the built-in ones and those in files."""

from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError

from pixelproof.agents import profiles
from pixelproof.agents.campaign_file import parse_campaign
from pixelproof.agents.spec import CampaignSpec
from pixelproof.agents.toml_config import read_toml
from pixelproof.apps.campaigns.models import Profile
from pixelproof.errors import InputError


def every_profile() -> list[profiles.Profile]:
    written = [profiles.parse_profile(profile.as_table()) for profile in Profile.objects.all()]
    return list({profile.id: profile for profile in (*profiles.all_profiles(), *written)}.values())


def add_profile(*, values: Any) -> profiles.Profile:
    profile = profiles.parse_profile(values)
    lists = {
        key: "\n".join(" ".join(each.split()) for each in getattr(profile, key)) for key in Profile.LISTS
    }
    row = Profile(slug=profile.id, title=profile.title, instructions=profile.instructions, **lists)
    try:
        row.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    row.save()
    return profiles.parse_profile(row.as_table())


def spec_of(values: Any, *, folder: Path | None = None) -> CampaignSpec:
    """As `parse_campaign`, but the profile may be one from the admin."""
    name = values.get("profile") if isinstance(values, dict) else None
    if isinstance(name, str) and name.isprintable():
        found = Profile.objects.filter(slug=name.strip().lower()).first()
        values = values | {"profile": found.as_table()} if found else values
    return parse_campaign(values, folder=folder)


def spec_in(file: Path, *, uploaded: bool = False) -> CampaignSpec:
    """An uploaded file has no folder that a relative path could start at."""
    try:
        return spec_of(read_toml(file), folder=None if uploaded else file.absolute().parent)
    except InputError as error:
        raise InputError(f"{file.name if uploaded else file}: {error}") from None
