"""The checks on how a world's scenes are spread: quarantine, balance and variety."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from pixelproof.engine.checks.outcome import Check, Seen, Status, failed
from pixelproof.engine.questions import Family
from pixelproof.engine.results import Failure
from pixelproof.engine.trials import MAX_QUARANTINED
from pixelproof.engine.wording import Wording
from pixelproof.markup import counted

MAX_SHARE = 0.85


def quarantine(scenes: Sequence[Seen]) -> Check:
    count = sum(scene.decision is None for scene in scenes)
    detail = f"{count} of {len(scenes)} scenes are quarantined."
    if count > MAX_QUARANTINED * len(scenes):
        return Check("quarantine", "fail", f"{detail} At most a quarter may be.")
    return Check("quarantine", "pass", detail)


def balance(families: Sequence[Family], answers: Mapping[str, Sequence[str]]) -> Check:
    """`answers` holds each family's answers to the scenes that are not quarantined."""
    verdicts: list[tuple[int, float, Status, str]] = []
    for family in families:
        answer, count = Counter(answers[family.name]).most_common(1)[0]
        share = count / len(answers[family.name])
        # Over three standard deviations from an even spread, so that chance seldom trips it.
        suspicious = min(2 / 3, 1 / len(family.options) + 1 / 4) if family.options else 1 / 2
        detail = f"The commonest answer, {answer!r}, holds {share:.0%} of the family {family.name!r}."
        if share > MAX_SHARE:
            verdicts.append((2, share, "fail", f"{detail} The limit is {MAX_SHARE:.0%}."))
        else:
            verdicts.append((1, share, "warn", detail) if share > suspicious else (0, share, "pass", detail))
    return Check("balance", *max(verdicts)[2:])


def variety(scenes: Sequence[Seen], png_of: Callable[[Seen], bytes | None], figures: int = 0) -> Check:
    """`figures` is their number, where the images are only a few figures moved about."""
    first: dict[tuple[str, Wording | None], Seen] = {}
    for scene in scenes:
        if scene.decision is not None:
            other = first.setdefault((scene.pixel_digest, scene.wording), scene)
            if other.decision != scene.decision:
                message = (
                    f"It is {scene.decision!r}, but its double, seed {other.seed}, is {other.decision!r}."
                )
                failure = Failure("variety", message, scene.seed, forward=scene.decision, png=png_of(scene))
                return failed("variety", "The same pixels carry two answers.", [failure])
    distinct = len({scene.pixel_digest for scene in scenes})
    detail = f"{distinct} of {len(scenes)} images are distinct."
    if distinct < len(scenes) / 2:
        return Check("variety", "fail", f"{detail} At least half must be.")
    if figures:
        return Check(
            "variety",
            "warn",
            f"The {distinct} distinct images are only {counted(figures, 'figure')} moved about, which a model "
            "can learn by heart. Vary their shape and size as well as their place.",
        )
    return Check("variety", "pass", detail)
