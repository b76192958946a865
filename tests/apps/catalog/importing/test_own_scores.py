"""A benchmark that comes in by its recipe is scored by its own rule."""

import pytest

from tests.support.benchmark_layouts import LAYOUTS, build
from tests.support.importing import stored, write_rows


@pytest.mark.parametrize(
    ("name", "replies", "headline"),
    [
        ("vsr", ["False"], 1),
        ("vsr", ["No"], 1),
        ("hallusionbench", ["Yes, it is longer."], 1),
        ("pope", ["Yes, there is a cat.", "Yes"], 0.5),
        ("nlvr2", ["true"], 1),
        ("vlmsareblind", ["{3},{4}"], 1),
        ("vlmsareblind", ["3.4"], 0),
        ("vlmsarebiased", ["{5}"], 1),
        ("cvbench", ["(A)", "(B)"], 2 / 3),
        ("naturalbench", ["Yes", "No", "No", "Yes", "A", "B", "B", "B"], 0.5),
        ("chartqa", ["55"], 1),
        ("docvqa", ["1 Mai"], 0.8),
        ("vqav2", ["blue"], 0.6),
        ("mmvet", ["1/2", "-5 and -1"], 1),
        ("raven", ["C"], 1),
    ],
)
def test_the_headline_is_the_benchmarks_own(command, tmp_path, name, replies, headline):
    command("import", build(tmp_path / "source", LAYOUTS[name].files), "--name", "d")
    rows = [{"id": key, "prediction": reply} for key, reply in zip(stored("key"), replies, strict=True)]
    table = write_rows(tmp_path / "replies.json", rows)
    assert command("predictions", "import", table, "--dataset=d", "--name=m").json["score"] == pytest.approx(
        headline
    )
