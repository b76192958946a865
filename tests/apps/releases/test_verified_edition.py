import json

import pyarrow.parquet

from pixelproof.apps.catalog.models import Draw, Instance, Standing
from tests.support.auditing import hunt, quiz
from tests.support.factories import make_dataset, make_instance
from tests.support.releasing import lines, reasons, released
from tests.support.reviewed import AGAINST, FINE, FLAGGED, reviewed_study
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance, rule_world
from tests.support.samples import catalogue


def test_every_row_says_how_it_was_verified_and_none_that_nobody_saw_looks_so(db, release):
    rows = {
        "fine": FINE,
        "flagged": FLAGGED,
        "against": AGAINST,
        "fixed": AGAINST,
        "vague": FLAGGED,
        "unseen": [],
    }
    study = reviewed_study(rows, name="d")
    make_instance(study.dataset, key="three images", images=3)
    make_instance(study.dataset, key="no image", images=0)
    of = {each.key: each for each in Instance.objects.all()}
    rule_instance(
        instance=of["fixed"], ruling="corrected", answer="no", reason="Square.", note="Secret.", actor="judge"
    )
    rule_instance(instance=of["vague"], ruling="rewritten", question="Is it a disc?", actor="judge")
    Standing.objects.create(
        dataset=study.dataset, task="untouched", audit="confirmed", evidence=Standing.IMPORTED
    )
    make_instance(study.dataset, key="of a clean task", task="untouched")

    out = release()
    table = {row["id"]: row for row in pyarrow.parquet.read_table(out / "data.parquet").to_pylist()}
    assert {key: (row["verification"], row["reviews"], row["flags"]) for key, row in table.items()} == {
        "fine": ("passed", 2, 0),
        "flagged": ("disputed", 2, 1),
        "against": ("disputed", 2, 0),
        "fixed": ("corrected", 2, 0),
        **dict.fromkeys(
            ("unseen", "three images", "no image", "vague-rewritten", "of a clean task"), ("unreviewed", 0, 0)
        ),
    }
    assert (
        table["vague-rewritten"]["supersedes"] == "vague" and len(table["three images"]["more_images"]) == 2
    )
    assert table["of a clean task"]["standing"] == "no systematic fault found"
    texts = {
        name: (out / name).read_text("utf-8")
        for name in ("README.md", "errata.html", "errata.csv", "release.json")
    }
    assert "no systematic fault found" in texts["README.md"] and "Square." in texts["errata.html"]
    assert not any(word in text for word in ("confirmed", "Secret.") for text in texts.values())

    rule_instance(instance=Instance.objects.get(key="vague-rewritten"), ruling="valid", actor="judge")
    out = release("d", "--reviewed-only")
    assert released(out, "verification") == ["passed", "corrected", "rewritten"]
    assert (reasons(out)["unseen"], reasons(out)["against"]) == ("not reviewed", "disputed and not ruled on")


def test_a_corrected_world_is_shipped_with_its_fault_and_settles_its_flags(db, release, command):
    version = catalogue("shapes").current
    drawn = {"version": version, "decision": "yes", "family": "round"}
    study = reviewed_study({"a": (FLAGGED, drawn)}, name="d")
    rule_world(
        instance=Instance.objects.get(),
        ruling="corrected",
        corrections={"yes": "no"},
        reason="Upside down.",
        actor="judge",
    )
    Draw.objects.create(
        dataset=study.dataset, version=version, purpose="review", seed=0, wanted=5, stored=1, next_seed=1
    )

    out = release(version="1")
    (row,) = lines(out / "imagefolder" / "metadata.jsonl")
    assert (row["answer"], row["decision"], row["verification"]) == ("no", "no", "corrected")
    facts = json.loads((out / "release.json").read_text())
    assert (facts["disputed"], facts["generators"][0]["corrections"]) == (0, {"yes": "no"})
    for path in (out / "README.md", out / facts["generators"][0]["folder"] / "FAULT.txt"):
        assert "yes should be no. The fault: Upside down." in path.read_text()
    assert any(
        "incomplete" in each and "4" in each
        for each in command("release", "d", "--version", "1").json["caveats"]
    )


def test_a_release_that_is_cut_short_leaves_nothing_that_looks_whole(db, command, tmp_path, monkeypatch):
    make_dataset("d", 1)
    seen = []

    def unpack(*, release, out):
        (out / "SHA256SUMS").write_text("")
        seen.extend(path.name for path in (tmp_path / "out").iterdir())
        raise OSError("The disk is full")

    monkeypatch.setattr("pixelproof.apps.releases.services.releasing.unpack", unpack)
    assert command("release", "d", "--version", "1", "--out", tmp_path / "out").code == 2
    assert seen == [".unfinished"] and not (tmp_path / "out").exists()


def test_the_card_tells_of_a_hunt_and_not_only_of_its_random_share(db, release):
    study = open_study(dataset=quiz(wrong=(3,)), reviewers=["A"], budget=8, hunt="instances")
    items = hunt(cast(study)[0], wrong=(3,))
    out = release("quiz")
    account = json.loads((out / "release.json").read_text())["hunts"][study.slug]
    assert f"of the {sum(item.targeted for item in items)} targeted instances" in account
    assert "tends to favour those models" in account and account in (out / "README.md").read_text()
