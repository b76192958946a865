import csv

import pytest

from review.models import Study
from tests.support.reviewing import cast


@pytest.mark.parametrize("name", ["puzzlevqa", "algopuzzlevqa"])
def test_import_double_review_and_csv(shared, command, tmp_path, name):
    assert command("import", shared / "benchmarks" / name, "--name", name).json["imported"] == 12
    assert command("study", "create", "s", "--dataset", name, "--reviewers", "A,B").json["items"] == 12
    for reviewer in cast(Study.objects.get()):
        while (reply := reviewer.next()).status_code == 200:
            assert reviewer.client.get(reply.json()["image_url"])["Content-Type"].startswith("image/")
            reviewer.review(reply.json()["options"][0])
    command("study", "export", "s", "--out", tmp_path)
    with (tmp_path / "reviews.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), len({row["world"] for row in rows})) == (24, 4)
    assert {(row["answer"] == row["recorded_answer"], row["answer_matches"]) for row in rows} == {
        (True, "1"),
        (False, "0"),
    }
