import json

from pixelproof.apps.catalog.models import Dataset, Replay
from pixelproof.engine.source import WorldSource
from review.services.log import LOOK
from tests.support.factories import make_dataset, make_instance
from tests.support.releasing import files, lines, released
from tests.support.reviewing import cast, open_study
from tests.support.samples import catalogue


def test_it_says_so_where_there_are_no_figures_and_no_licence(mazes, release):
    out = release()
    card, metadata = (out / "README.md").read_text(), json.loads((out / "croissant.json").read_text())
    assert "no replay figures" in card and "no review figures" in card and "No licence is stated" in card
    assert "license" not in card and not {"license", "citeAs", "creator", "datePublished"} & metadata.keys()


def test_stated_terms_reach_the_card_the_metadata_and_every_row(mazes, release):
    out = release("d", "--licence", "CC BY 4.0", "--credit", "A lab", "--not-for-training")
    card, metadata = (out / "README.md").read_text(), json.loads((out / "croissant.json").read_text())
    assert "license: cc-by-4.0" in card and "    A lab" in card and "**Not for training" in card
    assert (metadata["license"], metadata["citeAs"]) == ("CC BY 4.0", "A lab")
    assert metadata["rai:dataUseCases"].startswith("Not for training")
    assert released(out, "not_for_training") == [True] * 3


def test_it_has_the_studys_figures_and_no_names_and_the_look_is_logged(mazes, release, command):
    study = open_study(dataset=mazes, reviewers=("Quillon", "Zephyrine"))
    first, second = cast(study)
    first.review(flags=["image"], note="says Quillon")
    first.review_all()
    second.review_all()
    out = release()
    assert [entry.detail for entry in study.log.filter(action=LOOK)] == ["release 1.0.0"]
    card = (out / "README.md").read_text()
    assert "Flagged by none: 2; by some: 1; by all: 0." in card and "66.67%" in card
    assert "in doubt and wait for a ruling: 1." in card and "not closed: 1." in card
    (figures,) = json.loads((out / "release.json").read_text())["studies"]
    assert figures["validity"] == command("study", "report", "study").json["validity"]
    assert not any(name in data for data in files(out).values() for name in (b"Quillon", b"Zephyrine"))


def test_it_carries_each_generators_source_seeds_and_latest_replay(db, release):
    dataset, version = Dataset.objects.create(name="d"), catalogue("tiny").current
    make_instance(dataset, key="a", task="tiny", version=version, seed=41)
    make_instance(dataset, task="gone", version=catalogue("gone").current, seed=1, ruling="invalid")
    common = {"version": version, "mode": "fresh", "scenes": 200, "isolation": "none", "libraries": {}}
    Replay.objects.create(passed=False, agreed=190, quarantined=0, failed=10, **common)
    Replay.objects.create(passed=True, agreed=193, quarantined=7, failed=0, **common)
    out = release()
    (row,) = lines(out / "seeds.jsonl")
    assert (row["id"], row["seed"]) == ("a", 41)
    assert list((out / "generators").iterdir()) == [out / row["generator"]]
    assert WorldSource.from_folder(out / row["generator"]).digest == version.digest
    card = (out / "README.md").read_text()
    assert "| not run | passed | 200 | 193 | 7 | 0 |" in card and "have failed a replay: 1." in card


def test_users_text_stays_text(db, release):
    make_dataset('<b>: "x"', 1, task="a|b <i>")
    card = (release('<b>: "x"', "--description", "---\nlicense: mit") / "README.md").read_text()
    assert 'pretty_name: "<b>: \\"x\\""' in card and r"| a\|b \<i\> | 1 |" in card
    assert "\nlicense" not in card
