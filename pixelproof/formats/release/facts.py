"""What a release says about itself. The card, the Croissant file and release.json are all made from this."""

from collections import Counter
from dataclasses import dataclass, field

from pixelproof.formats.records import Terms
from pixelproof.formats.release.edition import Edition
from pixelproof.stats.agreement import Agreement
from pixelproof.stats.intervals import Estimate


@dataclass(frozen=True)
class ReplayFigures:
    passed: bool
    seed: int | None
    scenes: int
    agreed: int
    quarantined: int
    failed: int
    isolation: str
    libraries: dict[str, str]


@dataclass(frozen=True)
class Generator:
    world: str
    digest: str
    folder: str
    instances: int  # restyled ones count under their draft's world
    checks_passed: bool | None  # the latest run's; None where there was none
    replays: int  # on fresh scenes
    replays_failed: int
    latest_replay: ReplayFigures | None
    # Where an adjudicator corrected the world, its source still gives the wrong answers.
    corrections: dict[str, str] = field(default_factory=dict)  # the source's answer to the right one
    fault: str = ""  # the ruling's public reason


@dataclass(frozen=True)
class StudyFigures:
    """Of a study's random sample, before anything was excluded or corrected."""

    study: str
    status: str
    reviews_per_instance: int
    reviewers: int
    reviews: int
    imported_reviews: int
    instances: int  # fully reviewed
    unfinished: int
    flagged_by_none: int
    flagged_by_some: int
    flagged_by_all: int
    quick: bool  # no verdict was asked where an answer matched
    validity: Agreement
    accuracy: Estimate


@dataclass
class Counts:
    tasks: Counter[str] = field(default_factory=Counter)
    origins: Counter[str] = field(default_factory=Counter)  # generated, imported or restyled
    excluded: Counter[str] = field(default_factory=Counter)  # by reason
    corrected: Counter[str] = field(default_factory=Counter)
    reviewed: int = 0  # of the released instances
    disputed: int = 0  # released although its reviews call for a ruling
    verification: Counter[str] = field(default_factory=Counter)
    missing_scenes: int = 0  # that the dataset's worlds were asked for and have not drawn
    errata: int = 0
    unseen: int = 0  # of the released instances, even where a ruling on their world or scene corrected them


@dataclass(frozen=True)
class TaskAudit:
    """What is known of an imported task as a whole."""

    task: str
    audit: str  # empty where nothing has been found either way
    faulty_share: str  # the estimate with its interval, or why there is none


@dataclass(frozen=True)
class Since:
    """How a release differs from the one before it."""

    version: str  # that one's
    counts: dict[str, int] | None  # of rows, by kind of change. None where its files are gone
    renumbered: int = 0  # unchanged rows that have another id


@dataclass(frozen=True)
class Facts:
    dataset: str
    edition: Edition
    terms: Terms
    counts: Counts
    generators: list[Generator]
    studies: list[StudyFigures]
    pixelproof: str  # its version, which fixes the kit that the generators import
    audits: list[TaskAudit] = field(default_factory=list)
    columns_left_out: list[str] = field(default_factory=list)  # of the imported extra columns
    hunts: dict[str, str] = field(default_factory=dict)  # by study: what it did and found
    since: Since | None = None

    @property
    def instances(self) -> int:
        return self.counts.tasks.total()
