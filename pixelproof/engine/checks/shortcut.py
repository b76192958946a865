"""The check that the answer cannot be had without looking properly."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pixelproof.engine.checks.outcome import Check, Seen
from pixelproof.engine.picture import Picture

_MIN_SCENES = 20
_NEIGHBOURS = 5
_INK_CONTRAST = 24
_SAME_WHEN_MOVED = ("amount of ink", "mean colour")


def features(picture: Picture) -> dict[str, list[float]]:
    small = picture.image().reduce(max(1, min(picture.width, picture.height) // 128))
    rgb = np.asarray(small, dtype=np.int16)
    contrast = np.abs(rgb - np.median(rgb[[0, -1]].reshape(-1, 3), axis=0).astype(np.int16))
    ink = (
        (contrast[..., 0] > _INK_CONTRAST)
        | (contrast[..., 1] > _INK_CONTRAST)
        | (contrast[..., 2] > _INK_CONTRAST)
    )
    rows, columns = np.nonzero(ink)
    return {
        "amount of ink": [float(ink.mean())],
        "mean colour": [float(rgb[..., channel].mean()) for channel in range(3)],
        "ink's centroid": [float(columns.mean()), float(rows.mean())] if rows.size else [0, 0],
        "4x4 thumbnail": np.asarray(small.resize((4, 4), Image.Resampling.BOX), dtype=float).ravel().tolist(),
        "image's size": [picture.width, picture.height],
    }


def shortcut(
    scenes: Sequence[Seen], answers: Mapping[str, Sequence[str]], figures: Mapping[int, int] | None = None
) -> Check:
    """`answers` holds each family's answers, in the order of `scenes`, and `figures` is `Figures.few`."""
    # A repeated image would be predicted by its own copy.
    distinct = list({scene.pixel_digest: index for index, scene in enumerate(scenes)}.values())
    if len(distinct) < _MIN_SCENES:
        return Check("shortcut", "not_run", f"It needs {_MIN_SCENES} distinct images.")
    verdicts = []
    for family, every_answer in answers.items():
        labels = [every_answer[index] for index in distinct]
        guess = Counter(labels).most_common(1)[0][1] / len(labels)
        # Four standard deviations, because ten predictors are tried on every family.
        needed = max(0.2, 4 * (guess * (1 - guess) / len(labels)) ** 0.5)
        for name in scenes[0].features:
            table = np.array([scenes[index].features[name] for index in distinct], float)
            # So would a figure by a moved copy, whatever the feature has to do with the answer.
            groups = (
                [figures[scenes[i].seed] for i in distinct]
                if figures and name in _SAME_WHEN_MOVED
                else distinct
            )
            accuracy = _accuracy(table, labels, np.equal.outer(groups, groups))
            detail = (
                f"the {name} predicts {accuracy:.0%} of the answers to {family!r}, against {guess:.0%} for "
                "always giving the commonest."
            )
            verdicts.append((accuracy - guess - needed, detail))
    excess, detail = max(verdicts)
    if excess > 0:
        return Check("shortcut", "warn", f"Alone, {detail}")
    return Check("shortcut", "pass", f"At best, {detail}")


def _accuracy(table: NDArray[np.float64], labels: Sequence[str], left_out: NDArray[np.bool_]) -> float:
    """Of nearest neighbours or of the nearest class mean, whichever is better.

    Each scene is predicted without those that its row of `left_out` marks, which include itself.
    """
    table = table[:, table.std(axis=0) > 1e-9]
    if not table.size or left_out.all():
        return 0
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    classes = np.unique(labels, return_inverse=True)[1]
    member = np.eye(classes.max() + 1)[classes]

    distances = ((table[:, None] - table[None]) ** 2).sum(axis=2)
    distances[left_out] = np.inf
    # Ties all vote, so that the order of the scenes, which may follow the answer, decides nothing.
    near = ~left_out & (distances <= np.sort(distances, axis=1)[:, _NEIGHBOURS - 1, None])
    by_neighbours = (near @ member).argmax(axis=1)

    others = ~left_out @ member
    means = (~left_out[:, None] * member.T) @ table / np.maximum(others, 1)[..., None]
    by_means = np.where(others > 0, ((means - table[:, None]) ** 2).sum(axis=2), np.inf).argmin(axis=1)
    return float(max((by_neighbours == classes).mean(), (by_means == classes).mean()))
