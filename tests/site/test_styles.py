import re

from pixelproof import paths

SHEETS = {path.name: path.read_text() for path in (paths.STATIC / "pixelproof").glob("*.css")}


def test_only_the_theme_names_a_colour():
    colour = re.compile(r":[^;{}]*(#[0-9a-f]{3,8}\b|\b(rgb|hsl)a?\()[^;{}]*[;}]")
    assert [name for name, text in SHEETS.items() if colour.search(text)] == ["theme.css"]
