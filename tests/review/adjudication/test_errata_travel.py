import csv
import io

import pytest
from PIL import Image

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.contents import fingerprints
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.formats.records import content_hash
from review.adjudication import rulings
from review.models import Ruling
from tests.support.factories import png
from tests.support.importing import write_rows
from tests.support.writing_back import rule, take_in

OPTIONS = ["cat", "dog", "eel"]


class Copies:
    """Ours has the ids 1 to 5 and the key (A). Theirs differs in ids, format, image files and order of options."""

    def __init__(self, command, folder):
        self.command, self.folder, self.images = command, folder, {n: png() for n in range(1, 7)}
        self.exports = 0
        for n, data in self.images.items():
            (folder / f"{n}.png").write_bytes(data)
        rows = [
            {"id": n, "image": f"{n}.png", "question": "Which?", "options": OPTIONS, "answer": "(A)"}
            for n in range(1, 6)
        ]
        take_in(command, write_rows(folder / "ours.jsonl", rows))

    def theirs(self, changes=None, only=range(1, 6), name="theirs"):
        rows = []
        for n in only:
            row = {"id": 6 - n, "image": n, "question": "Which?", "choices": OPTIONS[::-1], "answer": "cat"}
            row |= (changes or {}).get(n, {})
            Image.open(io.BytesIO(self.images[row["image"]])).save(file := io.BytesIO(), "BMP")
            rows.append(row | {"image": {"bytes": file.getvalue(), "path": None}})
        take_in(self.command, write_rows(self.folder / f"{name}.parquet", rows), name=name)

    def errata(self):
        self.exports += 1
        assert self.command("errata", "export", "d", "--out", self.folder / str(self.exports)).code == 0
        return self.folder / str(self.exports) / "errata.csv"

    def carry(self, to="theirs"):
        done = self.command("errata", "import", to, self.errata())
        assert done.code == 0, done.err
        return done.json


@pytest.fixture
def copies(command, tmp_path):
    return Copies(command, tmp_path)


def finals(name="theirs"):
    labels = Labels(Dataset.objects.get(name=name)).every()
    return {row.key: (row.question, *label.target.accepted) for row, label in labels if not label.left_out}


def test_errata_find_their_rows_whatever_the_ids_format_and_order_of_options(copies):
    rule("1", "corrected", answer="eel")
    rule("2", "invalid")
    rule("4", "valid", accepted=["dog"])
    copies.theirs()
    assert copies.carry()["rulings"] == 3
    unruled = ("Which?", "cat")
    assert finals() == {"5": ("Which?", "eel"), "3": unruled, "2": ("Which?", "cat", "dog"), "1": unruled}
    assert copies.carry()["unchanged"] == 3


def test_the_table_spells_keys_as_the_source_does(copies):
    rule("1", "corrected", answer="eel")
    rule("2", "rewritten", options=["fox", "cat"])
    with copies.errata().open(encoding="utf-8-sig") as file:
        keys = [(row["original_source_key"], row["source_key"]) for row in csv.DictReader(file)]
    assert keys == [("(A)", "(C)"), ("(A)", "(B)")]


def test_a_fingerprint_is_made_as_in_every_table_that_was_published(copies):
    first = Instance.objects.filter(key="1")
    assert dict(fingerprints(first)) == {first.get().pk: first.get().content_hash}
    assert content_hash(["0" * 64], "Which é?", OPTIONS) == "a2f4e7d566c8612539e4e9b124263b06"


@pytest.mark.parametrize("other", [{"image": 6}, {"question": "Which one?"}, {"choices": ["cat", "eel"]}])
def test_no_ruling_is_made_on_other_content(copies, other):
    rule("3", "corrected", answer="eel")
    rule("1", "invalid")
    copies.theirs({3: other}, only=(2, 3))
    done = copies.carry()
    assert (done["rulings"], done["differing"], done["absent"]) == (0, ["3"], ["1"])
    assert len(done["warnings"]) == 2


def test_what_the_source_has_adopted_is_reported_as_such(copies):
    rule("1", "corrected", answer="eel")
    rule("2", "rewritten", question="Which pet?", answer="dog")
    rule("3", "rewritten", question="Which beast?", answer="dog")
    copies.theirs(
        {
            1: {"answer": "eel"},
            2: {"question": "Which pet?", "answer": "dog"},
            3: {"question": "Which beast?"},
        }
    )
    done = copies.carry()
    assert (done["adopted"], [(each["id"], each["answer"]) for each in done["changes"]]) == (
        ["5", "4"],
        [("3", "dog")],
    )


def test_a_copy_that_lags_behind_an_adopted_correction_gets_it(copies):
    rule("3", "corrected", answer="eel")
    copies.theirs({3: {"answer": "eel"}, 4: {"image": 3}})
    assert copies.carry()["adopted"] == ["3"]
    assert finals()["2"] == ("Which?", "eel")


def test_a_further_answer_does_not_vouch_for_another_copys_key(copies):
    rule("1", "valid", accepted=["dog"])
    copies.theirs({1: {"answer": "eel"}})
    copies.carry()
    assert finals()["5"] == ("Which?", "cat", "dog")


def test_rulings_on_a_rewritten_question_survive_the_trip(copies):
    for key in "123":
        rule(key, "rewritten", question="Which pet?")
    rule("1-rewritten", "corrected", answer="dog")
    rule("2-rewritten", "invalid")
    rule("3-rewritten", "rewritten", question="Which beast?", answer="eel")
    copies.theirs(only=(1, 2, 3))
    done = copies.carry()
    assert (done["rulings"], done["absent"], done["differing"]) == (3, [], [])
    assert finals() == {"5-rewritten": ("Which pet?", "dog"), "3-rewritten": ("Which beast?", "eel")}
    assert (copies.carry()["rulings"], copies.carry("d")["rulings"]) == (0, 0)


def test_a_row_that_lost_its_image_is_known_only_by_its_id(command, tmp_path):
    for name, ids in (("d", "ab"), ("theirs", "bc")):
        rows = [{"id": key, "image": f"{key}.png", "question": "Which?", "answer": "cat"} for key in ids]
        take_in(command, write_rows(tmp_path / f"{name}.jsonl", rows), "--faulty", "keep", name=name)
    for key in "ab":
        rule(key, "invalid")
    command("errata", "export", "d", "--out", tmp_path)
    done = command("errata", "import", "theirs", tmp_path / "errata.csv").json
    assert ([each["id"] for each in done["changes"]], done["absent"]) == (["b"], ["a"])


def test_rows_without_their_images_differ_by_the_images_that_they_name(command, tmp_path):
    for name, images in (("d", "aba"), ("theirs", "bac")):
        rows = [
            {"id": n, "image": f"{image}.png", "question": "A cat?", "answer": "yes"}
            for n, image in enumerate(images)
        ]
        take_in(command, write_rows(tmp_path / f"{name}.jsonl", rows), "--map", "image=", name=name)
    rule("0", "invalid")
    command("errata", "export", "d", "--out", tmp_path)
    command("errata", "import", "theirs", tmp_path / "errata.csv")
    assert (list(finals("d")), list(finals())) == (["1"], ["0", "2"])


def test_another_datasets_rulings_are_offered_and_not_applied(copies, command, organiser):
    rule("1", "corrected", answer="eel", reason="It has <no> legs.")
    rule("2", "valid")
    rule("3", "invalid")
    rule("4", "corrected", answer="dog")
    copies.theirs({4: {"answer": "dog"}})
    offers = command("errata", "offers", "theirs").json["offers"]
    assert [(each["id"], each["id_there"], each["answers"]) for each in offers] == [
        ("5", "1", ["eel"]),
        ("3", "3", []),
    ]
    assert finals()["5"] == ("Which?", "cat")
    theirs = Dataset.objects.get(name="theirs")
    path = f"/adjudication/datasets/{theirs.pk}/errata/"
    assert organiser.get(f"/api/v1{path}offers/").json()["results"] == offers
    for page in (path, f"/adjudication/instances/{theirs.instances.get(key='5').pk}/"):
        assert "It has &lt;no&gt; legs." in organiser.get(page).text
    copies.carry()
    assert command("errata", "offers", "theirs").json["offers"] == []


def test_a_long_table_lets_reviewers_write_between_its_turns(copies, monkeypatch):
    for key in "12345":
        rule(key, "invalid")
    copies.theirs()
    made, theirs = [], Ruling.objects.filter(instance__dataset__name="theirs")
    monkeypatch.setattr(rulings, "_IN_A_TABLE", 2)
    monkeypatch.setattr(rulings, "_TURN", -1)
    monkeypatch.setattr(rulings, "let_others_write", lambda: made.append(theirs.count()))
    assert (copies.carry()["rulings"], theirs.count()) == (5, 5)
    assert made == ([2, 4] if rulings.connection.vendor == "sqlite" else [])
