"""The work that runs worlds, as every interface asks for it."""

from typing import Annotated, ClassVar

from pixelproof.apps.catalog.params import WorldId
from pixelproof.engine.seeds import DEFAULT_SCENES, MAX_SCENES, MAX_SEED
from pixelproof.params import DatasetName, Interface, Params, Ref, option, required

CampaignId = Annotated[int, Ref("catalog.Campaign", "id")]
MAX_DIFFICULTY = 1000


class OnWorlds(Params):
    """A command names its worlds with options of its own, since it also takes folders."""

    worlds: tuple[WorldId, ...] = option((), "Their ids.", only=Interface.API | Interface.FORM)
    campaign: CampaignId | None = option(None, "All of its worlds.", only=Interface.API)


class _AtDifficulty(Params):
    difficulty: int | None = option(None, "By default, each world's own.", low=0, high=MAX_DIFFICULTY)


class Generate(_AtDifficulty, OnWorlds):
    kind = "generate"

    name: str = required(
        "A new name, or a dataset to extend.", label="Dataset", argument=True, metavar="DATASET"
    )
    per_world: int = required(
        "Scenes of each world. Each gives an instance for each of its world's prompt families.",
        label="Scenes per world",
        low=1,
        high=MAX_SCENES,
    )
    purpose: str = option(
        "review",
        "Each purpose has seeds of its own, so no scene serves two.",
        choices={"review": "Review", "evaluation": "Evaluation", "training": "Training"},
    )
    seed: int = option(0, "The same seed gives the same scenes.", low=0, high=MAX_SEED)

    @property
    def fills(self) -> str:
        return self.name

    def __str__(self) -> str:
        return f"Generate {self.name}"


class OnEachWorld(OnWorlds):
    """Each world gets a job of its own, so that workers share the work."""

    verb: ClassVar[str]
    version: int = 0  # in such a job: the one that was current when it was queued


class Verify(_AtDifficulty, OnEachWorld):
    kind, verb = "verify", "Verify"

    seed: int | None = option(None, "Chooses the fresh scenes. By default, at random.", low=0, high=MAX_SEED)


class ReplayFresh(Verify):
    kind, verb = "replay", "Replay"

    scenes: int = option(DEFAULT_SCENES, "How many fresh scenes.", low=1, high=MAX_SCENES)


class Rerender(OnEachWorld):
    kind, verb = "rerender", "Re-render the instances of"


class MeasurePattern(OnEachWorld):
    kind, verb = "pattern", "Measure the pattern of"


class MeasureMask(Params):
    kind = "mask"

    instance: int
    dataset: DatasetName = ""  # the instance's
