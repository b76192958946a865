"""The year in the legend, the bar, its level carried across the chart, and the taller bars of that year."""

from typing import Any

import renderer

from pixelproof.kit.proof import Mark, box, dot, path


def marks(scene: dict[str, Any]) -> list[Mark]:
    series, city = scene["asked"]["series"], scene["asked"]["city"]
    bars = [renderer.bar(scene, series, index) for index in range(len(scene["cities"]))]
    left, top, right, bottom = bars[city]
    key = renderer.swatch(scene, series)
    taller = [bar for bar in bars if bar[1] < top]
    return [
        box((key[0] - 6, key[1] - 6, key[2] + 74, key[3] + 6)),
        box((left - 3, top, right + 3, bottom)),
        path(
            [(renderer.WIDTH - 26, top), (renderer.LEFT, top)],
            0,
            f"={scene['series'][series]['values'][city]}",
        ),
        *(dot(((bar[0] + bar[2]) / 2, bar[1] - 16), 1, number) for number, bar in enumerate(taller, start=1)),
    ]
