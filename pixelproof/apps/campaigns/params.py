"""The jobs of campaigns. A campaign's own settings are those of its file, which `agents` reads."""

from pixelproof.apps.catalog.world_params import CampaignId
from pixelproof.engine.seeds import MAX_SCENES, MAX_SEED
from pixelproof.params import Interface, Params, option, required

_OVER_HTTP = Interface.API | Interface.FORM  # a command takes campaigns by name, and reviewers as A,B


class RunEpisode(Params):
    kind = "episode"

    campaign: int
    ticket: int


class CampaignStudy(Params):
    kind = "campaign study"

    slug: str = required("Of the study, and of its dataset.", label="Name", argument=True)
    campaigns: tuple[CampaignId, ...] = required(only=_OVER_HTTP)
    reviewers: tuple[str, ...] = required("Two or more names. Each gets a link.", only=_OVER_HTTP)
    per_world: int = option(5, "Scenes of each world.", label="Scenes per world", low=1, high=MAX_SCENES)
    sample: int | None = option(
        None, "Instances, split evenly between the experiments. By default, every scene."
    )
    seed: int = option(0, "The same seed gives the same scenes and sample.", low=0, high=MAX_SEED)

    @property
    def names(self) -> list[str]:
        """A study needs two reviewers, so a single entry can only be a list with commas."""
        typed = self.reviewers[0].split(",") if len(self.reviewers) == 1 else self.reviewers
        return [name for name in typed if name.strip()]

    @property
    def fills(self) -> str:
        return self.slug

    def __str__(self) -> str:
        return f"Open the study {self.slug}"
