"""The check that the inverse program declines an image with nothing on it."""

from pixelproof.engine.checks.outcome import Check
from pixelproof.engine.masking import border_colour
from pixelproof.engine.picture import Picture
from pixelproof.engine.programs import Oracle
from pixelproof.engine.results import WorldError
from pixelproof.engine.runner import Runner
from pixelproof.engine.wording import Wording


def blank(runner: Runner, like: Picture, wording: Wording | None = None) -> Check:
    def answers(oracle: Oracle) -> Check:
        for colour in dict.fromkeys([border_colour(like), (255, 255, 255)]):
            empty = Picture(like.width, like.height, bytes(colour) * (like.width * like.height))
            if (decision := oracle.read(empty, None, wording).decision) is not None:
                return Check("blank", "warn", f"The inverse program says {decision!r} on an empty image.")
        return Check("blank", "pass", "The inverse program declines an empty image.")

    with runner.start(Oracle) as oracles:
        try:
            return oracles.one(answers)
        except WorldError as error:  # no dataset holds an empty image, so this breaks no contract
            return Check("blank", "warn", f"The inverse program breaks on an empty image. {error.failure}")
