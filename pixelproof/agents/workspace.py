"""The files that an agent starts with. An episode and its preview both come from here."""

from pathlib import Path
from string import Template

from pixelproof.agents.assignment import assignment
from pixelproof.agents.briefing import Briefing
from pixelproof.agents.history import History
from pixelproof.agents.kit_guide import kit_guide
from pixelproof.engine.library import bundled_world

_TASK = Path(__file__).with_name("texts") / "task.md"
# None reproduces an ActiveVision task: those are for testing, and a campaign's worlds may be trained on.
_USUAL_EXAMPLES = ("closed_ring", "token_swaps", "scale_reading")


def workspace_files(briefing: Briefing) -> dict[str, bytes]:
    """By relative path, TASK.md first. The same briefing always gives the same bytes."""
    history, profile = History(briefing), briefing.profile
    task = Template(_TASK.read_text(encoding="utf-8")).substitute(
        episode=briefing.episode,
        time=_duration(briefing.seconds),
        assignment=assignment(briefing),
        profile_line=f'profile = "{profile.id}"\n' if profile else "",
        history=history.text,
    )
    files = {"TASK.md": task.rstrip() + "\n", "KIT.md": kit_guide()}
    chosen = profile.example_worlds if profile else ()
    for world_id in list(dict.fromkeys([*chosen, *_USUAL_EXAMPLES]))[
        : max(len(chosen), len(_USUAL_EXAMPLES))
    ]:
        if world := bundled_world(world_id):
            files |= {f"examples/{world_id}/{name}": text for name, text in world.files.items()}
    return {name: text.encode() for name, text in files.items()} | history.files


def _duration(seconds: float) -> str:
    return f"{seconds // 60:.0f} minutes" if seconds >= 120 else f"{seconds:.0f} seconds"
