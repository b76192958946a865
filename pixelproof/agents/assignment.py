"""The part of the task that says what kind of world is wanted."""

from collections.abc import Iterator

from pixelproof.agents.briefing import Briefing
from pixelproof.agents.profiles import Profile
from pixelproof.agents.spatial import Pair

_EXTENTS = {
    "focal": "no two of them are more than about 2 cells apart, so they fit in a block of 3 by 3",
    "regional": "the two that are farthest apart are 3 to 6 cells from each other",
    "distributed": "the two that are farthest apart are at least 7 cells from each other, right across the image",
}
_SHAPES = {
    "compact": "they form one solid patch, about as wide as it is tall",
    "pathlike": "they form one connected band, which is long and thin or else winds and leaves its box half empty",
    "multipart": "they form two or more patches, with inactive cells between them",
}
_ANY_KIND = """## Your subject

Any question will do that takes several careful looks at the image, and that a person can answer without special
knowledge."""
_PATTERN = """## The spatial pattern to aim for: {pair}

We cover each cell of an 8 by 8 grid in turn, and a quarter of a cell around it, with the background colour. A cell is
*active* if your inverse program then changes its answer or raises. In most scenes, the active cells should be:

- **{pair.extent}**: {extent};
- **{pair.shape}**: {shape}.

Get there by where the question's evidence lies. An inverse program that raises when something irrelevant is covered
makes those cells active too, so let it insist only on what the answer needs. `pixelproof pattern submission` draws the
active cells of six scenes. A world that misses the pattern is still accepted, so pass the checks first."""
_HARD = """## Make it hard for models

Vision-language models will answer five instances of your world. It is *hard* if at least two of three models each get
two or more wrong. Study their errors below, guess at the weakness behind them, and test that guess with a new
question. The difficulty must lie in the seeing. Tiny marks, vague wording and doubtful labels make a world wrong, not
hard. The models' answers have no bearing on acceptance."""


def assignment(briefing: Briefing) -> str:
    parts = ["\n\n".join(_profile(briefing.profile)) if briefing.profile else _ANY_KIND]
    if briefing.pattern:
        parts.append(_pattern(briefing.pattern))
    if briefing.seek_hard:
        parts.append(_HARD)
    return "\n\n".join(parts)


def _profile(profile: Profile) -> Iterator[str]:
    """The organiser wrote it to instruct the agent, so it alone is not quoted."""
    yield f"## Your profile: {profile.title}"
    yield profile.instructions
    for lead, items in (
        ("Questions of this kind, to show its range. Invent one of your own:", profile.questions),
        ("Have the sampler reject scenes with:", profile.avoid),
    ):
        if items:
            yield lead
            yield "\n".join(f"- {item}" for item in items)


def _pattern(pair: Pair) -> str:
    return _PATTERN.format(pair=pair, extent=_EXTENTS[pair.extent], shape=_SHAPES[pair.shape])
