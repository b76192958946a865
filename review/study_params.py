"""A new study, as every interface asks for it. The fields of `Study` take their words and limits from here."""

from collections.abc import Mapping
from pathlib import Path

from pixelproof.apps.catalog.params import ids_in
from pixelproof.params import DatasetName, Params, option, options_of, required

DEFAULT_RANDOM_SHARE = 0.2  # as in `stats.audit.policy`, whose import would load NumPy for every command
REVEAL_BATCH = 20  # in a hunt for worlds


# Every command loads this module with the models, so the readers of files load only when they are needed.
def _text(path: Path) -> str:
    from pixelproof.formats.tables.encoding import read_text  # noqa: PLC0415

    return read_text(path).strip()


class _Who(Params):
    slug: str = required("The study's name in commands, links and file names.", argument=True)
    dataset: DatasetName = required("The dataset to review.")
    reviewers: tuple[str, ...] = option(
        (), "A reviewer's name, which may hold a comma. Each gets a link.", flag="--reviewer", metavar="NAME"
    )


class _Sampling(Params):
    section = "Sample"

    sample: int | None = option(None, "How many instances. By default all, one per scene.", low=1)
    seed: int = option(0, "The same seed gives the same sample.", low=0)
    stratify_by: str = option(
        "",
        "Splits the sample evenly between these groups.",
        choices={"experiment": "Experiment", "profile": "Profile", "task": "Task", "world": ""},
        metavar="[experiment|profile|task]",
    )


class _Chosen(Params):
    section = "Sample"

    quotas: Mapping[str, int] = option(
        {},
        "A stratum's size, in place of an even split.",
        label="Size of each stratum",
        flag="--stratum",
        metavar="NAME=SIZE",
        low=0,
    )
    ids: tuple[str, ...] | None = option(
        None,
        "Review exactly these instances, in place of a random sample. The report then describes them alone.",
        command_help="The file holds a list, or a table with an id column.",
        label="Only these instances",
        from_file=ids_in,
        is_table=True,
    )
    unreviewed: bool = option(
        False,
        "Only instances that nobody has judged as they now are, as after an update.",
        label="Only unreviewed instances",
    )


class _Targeting(Params):
    section = "Targeting"

    budget: int | None = option(
        None,
        "Makes the study targeted: it spends up to this many reviews where labels are most in doubt.",
        label="Budget of reviews",
        low=1,
    )
    hunt: str = option(
        "tasks",
        "What a targeted study looks for.",
        choices={
            "tasks": "Tasks that are wrong throughout",
            "instances": "Single wrong labels",
            "worlds": "",
        },
        metavar="[tasks|instances]",
    )
    random_share: float = option(
        DEFAULT_RANDOM_SHARE,
        "Of a targeted study's instances, the share drawn at random. Only those feed the report's rates.",
        low=0.05,
        high=0.9,
    )
    second_on_doubt: bool = option(
        False,
        "In a hunt for single labels, calls in more reviewers only where the first disagrees or flags.",
        label="Second review only on doubt",
    )


class _Reviewing(Params):
    section = "Reviewing"

    reviews_per_item: int | None = option(
        None, "By default 2, or 1 in a targeted study.", label="Reviews per instance", low=1, high=20
    )
    reveal_batch: int | None = option(
        None,
        "Recorded answers are held back until a reviewer has locked this many answers. "
        f"By default 1, or {REVEAL_BATCH} in a hunt for tasks.",
        low=1,
        high=200,
    )
    practice_items: int = option(0, "Shown first, with feedback; never counted.", low=0, high=100)
    attention_checks: int = option(
        0,
        "Instances shown with a wrong recorded answer, which a reviewer should flag; never counted.",
        low=0,
        high=100,
    )
    quick: bool = option(
        False, "An answer that matches ends the review. Only a mismatch or a flag brings the second step."
    )
    scratch_layer: bool = option(
        True,
        "Reviewers may draw and count on the image. This changes a human baseline.",
        flag="--scratch-layer/--no-scratch-layer",
        section="Aids",
    )
    proofs: bool = option(
        True,
        "After the reveal, reviewers may ask for the marks that prove a generated scene's answer.",
        flag="--proofs/--no-proofs",
        section="Aids",
    )
    categories: bool = option(
        False,
        "Reviewers may name the kind of fault that they flag.",
        flag="--categories/--no-categories",
        section="Aids",
    )


class Method(_Reviewing, _Targeting, _Sampling):
    """The settings that define the sample and the method. They cannot change once the study exists."""


class _Crowd(Params):
    section = "Crowd"

    max_participants: int = option(
        0, "How many people may join by the open link. 0 turns the link off.", low=0
    )
    max_items_per_reviewer: int | None = option(
        None, "By default there is no limit.", label="Most instances per reviewer", low=1
    )
    consent_text: str = option(
        "", "People who use the open link must agree to this.", flag="--consent", long=True, from_file=_text
    )


class _Completion(Params):
    section = "Completion"

    completion_url: str = option("", "Offered when a participant finishes.", label="Completion link")
    completion_code: str = option("", "Shown when a participant finishes.")
    completion_percent: int = option(
        80,
        "The percentage of their instances that someone must review. A skip is no review.",
        label="Share that earns completion",
        low=0,
        high=100,
    )
    max_failed_checks: int | None = option(
        None,
        "Someone who fails more attention checks does not earn completion. By default there is no limit.",
        label="Most failed checks",
        low=0,
        high=100,
    )
    incomplete_url: str = option(
        "", "In place of the completion link.", label="Link for those who fall short"
    )
    incomplete_code: str = option(
        "", "In place of the completion code.", label="Code for those who fall short"
    )


class Settings(_Completion, _Crowd):
    """Those that may change once reviewing has begun."""

    section = ""

    title: str = option("", "Reviewers see this: name no task in it.")
    guidelines: str = option(
        "", "Plain text, shown to reviewers after the standard steps.", long=True, from_file=_text
    )
    claim_minutes: int = option(
        30,
        "After this long without an answer, an instance may pass to someone else.",
        low=1,
        high=10_080,
        section="Reviewing",
    )


class NewStudy(Settings, _Chosen, Method, _Who):
    """A dataclass lists the fields of its last base first."""


FIXED, EDITABLE = tuple(options_of(Method)), tuple(options_of(Settings))
