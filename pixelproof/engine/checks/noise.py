"""Changes a picture's noise by less than an eye could notice, which wipes out whatever is hidden in it.

Noise masks small differences: 8 grey levels show on flat paper, and vanish in static. Flat areas, edges and
lines are left as they are.
"""

import zlib

import numpy as np
from numpy.typing import NDArray

from pixelproof.engine.picture import Picture

_TILE = 8  # grains a side
_GRAINS = (1, 2, 4)  # px; anything coarser is a mosaic whose cells can be seen one by one
_UNEQUAL_NEIGHBOURS = 0.7  # the share, across and down, from which a tile is noise
_FAINTEST = 4  # levels between neighbours; merging colours deals with less
_STRENGTH, _MOST = 0.25, 16  # of the noise's own size, which that raises by 3%; and in levels
_JOINED = 0.75  # a colour is a line or a shape if this share of its pixels touch their like
_EXACT_PALETTE = 1024  # colours

_Levels = NDArray[np.int16]


def stirred(original: Picture, onto: Picture, palette: NDArray[np.uint8]) -> Picture:
    """`onto`, with the original's noise stirred. While the palette is small, only its colours are used.

    Equal colours stay equal, so a copy or a symmetry in the noise is kept.
    """
    pixels = _pixels(original).astype(np.int16)
    grain, noisy, size = max((_find(pixels, grain) for grain in _GRAINS), key=lambda f: round(f[1].mean(), 1))
    if not noisy.any():
        return onto
    packed = pixels @ np.array([1, 2**8, 2**16])
    codes, first, which = np.unique(packed[noisy], return_index=True, return_inverse=True)
    colours = pixels[noisy][first]
    is_drawn = np.bincount(which, _touches_its_like(packed, grain)[noisy]) >= _JOINED * np.bincount(which)
    if is_drawn.all():
        return onto

    spread = min(_MOST, _STRENGTH * size)
    steps = np.random.default_rng(zlib.crc32(original.rgb)).normal(size=colours.shape).clip(-2, 2) * spread
    steps = np.where(np.ptp(colours, axis=1, keepdims=True) == 0, steps[:, :1], steps)  # grey stays grey
    moved = np.rint(colours + steps).clip(colours[~is_drawn].min(axis=0), colours[~is_drawn].max(axis=0))
    if max(len(palette), len(colours)) <= _EXACT_PALETTE:
        distances = np.abs(moved[:, None] - palette[None]).max(axis=2)
        distances[:, np.isin(palette @ np.array([1, 2**8, 2**16]), codes[is_drawn])] = np.inf
        moved = palette[distances.argmin(axis=1)]
    stays = is_drawn | (np.abs(moved - colours).max(axis=1) > 2 * _MOST)
    result = _pixels(onto).copy()
    result[noisy] = np.where(stays[which, None], result[noisy], moved[which])
    return Picture(onto.width, onto.height, result.tobytes())


def _find(pixels: _Levels, grain: int) -> tuple[int, NDArray[np.bool_], float]:
    """The grain, where there is noise of that grain, and the usual difference between its neighbours."""
    grains = pixels[::grain, ::grain]
    rows, columns = (-(-side // _TILE) for side in grains.shape[:2])
    padding = ((0, rows * _TILE + 1 - grains.shape[0]), (0, columns * _TILE + 1 - grains.shape[1]), (0, 0))
    grains = np.pad(grains, padding, "reflect")

    def tiles(neighbours: _Levels) -> _Levels:
        red, green, blue = np.moveaxis(np.abs(neighbours - grains[:-1, :-1]), 2, 0)
        differences: _Levels = np.maximum(np.maximum(red, green), blue)
        return differences.reshape(rows, _TILE, columns, _TILE).swapaxes(1, 2).reshape(rows, columns, -1)

    both = np.stack([tiles(grains[:-1, 1:]), tiles(grains[1:, :-1])])
    busy = ((both > 0).mean(axis=3) >= _UNEQUAL_NEIGHBOURS).all(axis=0)
    sizes = np.zeros(busy.shape)
    sizes[busy] = np.median(both[:, busy], axis=2).min(axis=0)
    noisy = sizes >= _FAINTEST
    mask = noisy.repeat(_TILE * grain, axis=0).repeat(_TILE * grain, axis=1)
    return (
        grain,
        mask[: pixels.shape[0], : pixels.shape[1]],
        float(np.median(sizes[noisy])) if noisy.any() else 0,
    )


def _touches_its_like(packed: NDArray[np.int64], grain: int) -> NDArray[np.bool_]:
    height, width = packed.shape
    around = np.pad(packed, grain, constant_values=-1)
    places = [
        (y, x) for y in (0, grain, 2 * grain) for x in (0, grain, 2 * grain) if (y, x) != (grain, grain)
    ]
    return np.asarray(np.any([around[y : y + height, x : x + width] == packed for y, x in places], axis=0))


def _pixels(picture: Picture) -> NDArray[np.uint8]:
    return np.frombuffer(picture.rgb, np.uint8).reshape(picture.height, picture.width, 3)
