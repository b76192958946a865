import io
import zipfile
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from pixelproof.markup import latex_text
from review.services.studies import set_status
from tests.support.auditing import slopes, work
from tests.support.reviewed import FINE, FLAGGED, reviewed_study
from tests.support.reviewing import cast, open_study

AWKWARD = r"[a](b) <i>*c*</i> | \input{d} 5% & $e_f$ `g` ~~h~~ &amp; \|"


def files(organiser, **options):
    reply = organiser.get("/studies/study/write-up.zip", options)
    with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_users_text_stays_text_in_every_file(organiser):
    rows = {"a": (FLAGGED, {"task": AWKWARD}), "b": FINE}
    reviewed_study(rows, name=AWKWARD, stratify_by="world")
    found = files(organiser)
    for name in ("tables.md", "methods.md"):
        blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(found[name])
        pieces = [piece for block in blocks for piece in block.children or []]
        assert {piece.type for piece in pieces} == {"text"}
        assert any(AWKWARD in piece.content for piece in pieces)
    for name in ("tables.tex", "methods.tex"):
        assert latex_text(AWKWARD) in found[name] and r"\input" not in found[name]
    charts = [ElementTree.fromstring(text) for name, text in found.items() if name.startswith("charts/")]
    assert "charts/valid-share.svg" in found and any(
        "<i>*c*</i>" in "".join(chart.itertext()) for chart in charts
    )


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (r"\end{x} 5% & #1 $a_b$", r"\textbackslash{}end\{x\} 5\% \& \#1 \$a\_b\$"),
        ("[1]*", "{[}1{]}{*}"),
        ("^^5c~", r"\textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("a--b\n\n\x0cc<d", r"a-{}-b c\textless{}d"),
    ],
)
def test_latex_gets_no_command_comment_or_ligature(text, latex):
    assert latex_text(text) == latex


def test_with_pseudonyms_no_file_holds_a_name(organiser):
    reviewed_study({"a": FLAGGED}, reviewers=["Firstname", "Othername"])
    assert "Firstname" in files(organiser)["tables.tex"]
    hidden = files(organiser, pseudonyms="on")
    assert "R1 &" in hidden["tables.tex"]
    assert [name for name, text in hidden.items() if "Firstname" in text or "Othername" in text] == []


def test_the_methods_follow_the_studys_settings(command):
    settings = {"sample": 3, "seed": 7, "stratify_by": "world", "practice_items": 1, "attention_checks": 1}
    study = open_study(size=8, reviewers="ABC", reviews_per_item=3, **settings)
    for reviewer in cast(study):
        reviewer.review_all()
    command("study", "report", "study")
    set_status(study=study, status="closed", actor="organiser")
    text = command("write-up", "study").json["methods"]
    for fact in (
        "3 instances at random (seed 7, stratified by world)",
        "8 distinct scenes of the dataset for-study",
        "3 reviewers gave 9 reviews",
        "1 practice item ",
        "1 attention check ",
        "1 look at results",
        "was 100.0% (95% interval 29.2% to 100.0%)",
    ):
        assert fact in text
    assert "had not closed" not in text


def test_the_methods_claim_nothing_that_did_not_happen(command):
    study = reviewed_study({"a": FLAGGED}, reveal_batch=5)
    text = command("write-up", "study").json["methods"]
    assert "once 5 answers were locked" in text and "had not closed" in text
    assert [
        word for word in ("practice", "attention", "stratified", "excluded", "clustered") if word in text
    ] == []
    study.items.get().assignments.update(imported=True)
    text = command("write-up", "study").json["methods"]
    assert "imported: 2" in text and "locked" not in text


def test_a_targeted_study_names_its_budget_and_estimates_from_its_random_share(command):
    study = open_study(dataset=slopes("slope", "sound"), budget=10, random_share=0.3, reviews_per_item=1)
    work(cast(study)[0])
    found, at_random = command("write-up", "study").json, study.items.filter(targeted=False).count()
    assert 0 < found["instances"] == at_random < study.items.count()
    assert "a budget of 10 reviews and a random share of 30%" in found["methods"]
