"""Writes docs/gallery.md: a picture, the question and the measured spatial pattern of each built-in world.

Measuring is slow, so only worlds whose source has changed are run again, unless --afresh is given.
"""

import io
import json
import re
from collections import Counter
from pathlib import Path

import click
from PIL import Image

from pixelproof.engine.footprint import EXTENTS, SHAPES
from pixelproof.engine.generate import Scene, generate
from pixelproof.engine.library import builtin_worlds
from pixelproof.engine.pattern import measure_pattern
from pixelproof.engine.source import WorldSource

Entry = dict[str, str]

PAGE = Path(__file__).resolve().parent.parent / "docs" / "gallery.md"
IMAGES = PAGE.with_suffix("")
ENTRIES = IMAGES / "measured.json"
MAX_IMAGE_BYTES = 25_000
COLUMNS = 3
INTRODUCTION = """# Built-in worlds

There are {count} built-in worlds, and {tasks} of them are ActiveVision tasks. Each picture is a scene at the default
difficulty, with its shortened question, its answer and the world's pattern. The link gives the full wording.
`make gallery` writes this page.

## Spatial patterns

A [pattern](verification.md#spatial-patterns) says where in the image the answer lies. It is *unstable* if over a third
of the scenes have another one, and *incomplete* if over a third have none. The table counts the worlds with each
pattern, except incomplete ones.
"""


def measure(world: WorldSource) -> Entry:
    """Saves the world's picture, and returns what the page says beside it."""
    scene, *_ = generate(world, first_seed=103, count=1)
    if not isinstance(scene, Scene):
        raise click.ClickException(f"{world.id}: {scene.message}")
    (IMAGES / f"{world.id}.webp").write_bytes(thumbnail(scene.png))
    pattern = measure_pattern(world)
    return {
        "digest": world.digest,
        "question": scene.questions[0].text,
        "answer": scene.questions[0].answer,
        "pattern": f"{pattern.extent}, {pattern.shape}" if pattern.extent else "none",
        "caveat": "incomplete" if not pattern.complete else "" if pattern.stable else "unstable",
    }


def thumbnail(png: bytes) -> bytes:
    image = Image.open(io.BytesIO(png))
    image.thumbnail((400, 400), Image.Resampling.LANCZOS)
    for quality in range(85, 0, -10):
        file = io.BytesIO()
        image.save(file, "WEBP", quality=quality)
        if file.tell() < MAX_IMAGE_BYTES:
            break
    return file.getvalue()


def page(worlds: list[WorldSource], entries: dict[str, Entry]) -> str:
    tasks = sum(bool(world.settings.activevision_task) for world in worlds)
    counts = Counter(entry["pattern"] for entry in entries.values() if entry["caveat"] != "incomplete")
    lines = [
        INTRODUCTION.format(count=len(worlds), tasks=tasks),
        f"| | {' | '.join(SHAPES)} |",
        "|---" * 4 + "|",
    ]
    for extent in EXTENTS:
        lines.append(f"| {extent} | {' | '.join(str(counts[f'{extent}, {shape}']) for shape in SHAPES)} |")
    for profile in sorted({str(world.settings.profile) for world in worlds}):
        cells = [_cell(world, entries[world.id]) for world in worlds if world.settings.profile == profile]
        lines += ["", f"## {profile.replace('_', ' ').capitalize()}", ""]
        lines += ["|" * (COLUMNS + 1), "|---" * COLUMNS + "|"]
        lines += [f"| {' | '.join(cells[at : at + COLUMNS])} |" for at in range(0, len(cells), COLUMNS)]
    return "\n".join(lines) + "\n"


def _cell(world: WorldSource, entry: Entry) -> str:
    settings = world.settings
    facts = [f"[`{world.id}`](../worlds/{world.id}/prompts.py)", f"{len(settings.difficulties)} levels"]
    facts += ["ActiveVision"] if settings.activevision_task else []
    gist = next(sentence for sentence in re.split(r"(?<=[.?]) ", entry["question"]) if sentence.endswith("?"))
    lines = [
        f"![{world.id}]({IMAGES.name}/{world.id}.webp)",
        f"**{_plain(settings.title)}**",
        ", ".join(facts),
        f"{_plain(gist)} *{_plain(entry['answer'])}*",
        entry["pattern"] + (entry["caveat"] and f" ({entry['caveat']})"),
    ]
    return "<br>".join(lines)


def _plain(text: str) -> str:
    return re.sub(r"[\\|*_`<\[]", r"\\\g<0>", " ".join(text.split()))


@click.command(help=__doc__)
@click.option("--afresh", is_flag=True, help="Run every world, as after a change to the kit.")
def main(afresh: bool) -> None:
    IMAGES.mkdir(exist_ok=True)
    worlds = builtin_worlds()
    known = json.loads(ENTRIES.read_text(encoding="utf-8")) if ENTRIES.exists() and not afresh else {}
    entries = {}
    for world in worlds:
        if known.get(world.id, {}).get("digest") == world.digest:
            entries[world.id] = known[world.id]
        else:
            entries[world.id] = measure(world)
            click.echo(f"{world.id}: {entries[world.id]['pattern']} {entries[world.id]['caveat']}")
    for image in IMAGES.glob("*.webp"):
        if image.stem not in entries:
            image.unlink()
    ENTRIES.write_text(json.dumps(entries, indent=2) + "\n", encoding="utf-8")
    PAGE.write_text(page(worlds, entries), encoding="utf-8")


if __name__ == "__main__":
    main()
