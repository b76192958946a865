"""A sheet of a world's scenes with their questions and answers, as a page or as one picture."""

import io
import textwrap
from collections.abc import Iterator, Sequence
from html import escape

from PIL import Image, ImageDraw, ImageFont, ImageOps

from pixelproof.engine.generate import Scene
from pixelproof.engine.results import Failure
from pixelproof.formats import standalone

_COLUMNS, _SIDE, _GAP = 4, 448, 24
_TEXT_SIZE, _LINE_HEIGHT, _LINE_LENGTH = 15, 20, 54


def as_page(title: str, scenes: Sequence[Scene | Failure]) -> bytes:
    questions = [each for scene in scenes if isinstance(scene, Scene) for each in scene.questions]
    texts = (text for each in questions for text in (each.text, each.answer, *each.options))
    parts = ['<div class="scenes">', *map(_figure, scenes), "</div>"]
    return "".join(standalone.page(title, parts, texts=texts)).encode(errors="replace")


def _figure(scene: Scene | Failure) -> str:
    picture = standalone.image(scene.png, "image/png", f"The scene of seed {scene.seed}") if scene.png else ""
    if isinstance(scene, Failure):
        caption = f'<p class="text bad">{escape(scene.message)}</p>'
    else:
        caption = "".join(
            standalone.asked(each.text, each.options) + standalone.answers([each.answer])
            for each in scene.questions
        )
    return f"<figure>{picture}<figcaption><small>Seed {scene.seed}</small>{caption}</figcaption></figure>\n"


def as_picture(title: str, scenes: Sequence[Scene | Failure]) -> bytes:
    captions = [
        [line for text in _caption(scene) for line in textwrap.wrap(text, _LINE_LENGTH)] for scene in scenes
    ]
    width, height = _SIDE + _GAP, _SIDE + _GAP + _LINE_HEIGHT * (1 + max(map(len, captions)))
    rows, top = -(-len(scenes) // _COLUMNS), 2 * _GAP + _LINE_HEIGHT
    sheet = Image.new("RGB", (_GAP + width * min(len(scenes), _COLUMNS), top + height * rows), "whitesmoke")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(_TEXT_SIZE)
    draw.text((_GAP, _GAP), title, "black", font)
    for at, (scene, lines) in enumerate(zip(scenes, captions, strict=True)):
        x, y = _GAP + at % _COLUMNS * width, top + at // _COLUMNS * height
        if scene.png:
            sheet.paste(ImageOps.contain(Image.open(io.BytesIO(scene.png)), (_SIDE, _SIDE)), (x, y))
        ink = "darkred" if isinstance(scene, Failure) else "black"
        for number, line in enumerate(lines):
            draw.text((x, y + _SIDE + _LINE_HEIGHT * (number + 0.5)), line, ink, font)
    sheet.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _caption(scene: Scene | Failure) -> Iterator[str]:
    yield f"Seed {scene.seed}"
    if isinstance(scene, Failure):
        yield scene.message
        return
    for each in scene.questions:
        yield each.text + (f" ({' | '.join(each.options)})" if each.options else "")
        yield f"Answer: {each.answer}"
