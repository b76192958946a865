"""A fine-tune's loss curve as SVG."""

from math import ceil, floor, log10
from statistics import fmean

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from pixelproof.apps.finetunes.models import Finetune

_LEFT, _WIDTH, _BOTTOM, _HEIGHT = 50, 680, 250, 210
_MOST_POINTS = 300


def loss_curve(finetune: Finetune) -> SafeString | None:
    rows = list(finetune.losses.values_list("step", "train", "validation"))
    train = [(step, loss) for step, loss, _ in rows if loss is not None]
    validation = [(step, loss) for step, _, loss in rows if loss is not None]
    if not rows:
        return None
    window = ceil(len(train) / _MOST_POINTS) or 1
    runs = [train[start : start + window] for start in range(0, len(train), window)]
    train = [(run[-1][0], fmean(loss for _, loss in run)) for run in runs]
    steps, highest = max(finetune.steps, rows[-1][0], 1), max(loss for _, loss in train + validation) or 1
    unit = 10 ** floor(log10(highest / 4))
    top: float = 4 * unit * ceil(highest / 4 / unit)  # so that the four grid lines lie on round numbers

    def x(step: int) -> float:
        return round(_LEFT + _WIDTH * step / steps, 1)

    def y(loss: float) -> float:
        return round(_BOTTOM - _HEIGHT * loss / top, 1)

    context = {
        "title": f"Loss of {finetune}",
        "train": [(x(step), y(loss)) for step, loss in train],
        "validation": [(x(step), y(loss)) for step, loss in validation],
        "window": window,
        "steps": [(x(step), step) for step in sorted({round(steps * i / 4) for i in range(5)})],
        "losses": [(y(top * i / 4), f"{top * i / 4:.3g}") for i in range(5)],
    }
    return render_to_string("finetunes/curve.svg", context)
