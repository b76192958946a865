"""What the publisher says about a release, as every interface asks for it."""

import re
from datetime import date

from pixelproof.formats.records import Terms
from pixelproof.params import DatasetName, ParameterError, Params, option, required

IMAGES = {"shown": "As shown", "original": "Original files"}
_UNSTORABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


class Edition(Params):
    """What only the publisher knows. Nothing here is guessed, not even the date."""

    version: str = required("Such as 1.0.0. It can never be changed.")
    description: str = option("", "Opens the dataset card.", long=True)
    creator: str = option("", "Who publishes it.")
    url: str = option("", "Where it will be published.", label="URL")
    published: str = option("", "As YYYY-MM-DD. By default there is no date.", label="Date of publication")
    licence: str = option("", "Added to the dataset's own.")
    credit: str = option("", "Added to the dataset's own.")
    not_for_training: bool = option(False, "Mark it as for evaluation only.")
    reviewed_only: bool = option(False, "Hold only instances that a reviewer or an adjudicator has judged.")
    images: str = option(
        "shown", "Original files hold metadata, such as where a photograph was taken.", choices=IMAGES
    )
    columns: tuple[str, ...] = option(
        (), "An imported extra column to publish.", flag="--column", metavar="NAME"
    )

    def check(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,49}", self.version):
            rule = "A version is up to 50 letters, digits, dots and dashes, such as 1.0.0"
            raise ParameterError("version", f"{rule}, not {self.version!r}.")
        for name in ("description", "creator", "url", "licence", "credit"):
            if _UNSTORABLE.search(getattr(self, name)):
                raise ParameterError(name, f"The {name} holds a control character, or is not UTF-8.")
        if self.url and not re.fullmatch(r"https?://\S+", self.url):
            raise ParameterError("url", f"The URL must start with https:// or http://, unlike {self.url!r}.")
        if self.published and not _is_date(self.published):
            raise ParameterError(
                "published", f"The date of publication must be YYYY-MM-DD, not {self.published!r}."
            )

    @property
    def terms(self) -> Terms:
        return Terms(self.licence.strip(), self.credit.strip(), self.not_for_training)


class Freeze(Params):
    kind = "release"

    dataset: DatasetName = required("The dataset's name.", argument=True)
    edition: Edition

    def __str__(self) -> str:
        return f"Release {self.dataset} {self.edition.version}"


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
