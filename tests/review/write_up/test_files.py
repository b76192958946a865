import io
import os
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from pixelproof.markup import latex_text
from tests.support.reviewed import FINE, FLAGGED, reviewed_study, said
from tests.support.services import program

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


def test_no_file_holds_a_name_unless_names_are_asked_for(organiser, command, tmp_path):
    reviewed_study({"a": FLAGGED}, reviewers=["Firstname", "Othername"])

    def named(archive):
        texts = zipfile.ZipFile(io.BytesIO(archive))
        return {name for name in texts.namelist() if b"Firstname" in texts.read(name)}

    with_names = {"tables.tex", "tables.md", "charts/reviewers.svg"}
    for flags, expected in (([], set()), (["--pseudonyms"], set()), (["--names"], with_names)):
        command("write-up", "study", "--out", tmp_path / "paper.zip", *flags)
        assert named((tmp_path / "paper.zip").read_bytes()) == expected
    assert command("write-up", "study", "--names", "--pseudonyms").code == 2
    queries = {
        "": 0,
        "pseudonyms": 0,
        "pseudonyms=on": 0,
        "names=no": 0,
        "names=on": 1,
        "pseudonyms=false": 1,
    }
    for query, shown in queries.items():
        for path in ("/studies/study/write-up.zip", "/api/v1/studies/study/write-up/zip/"):
            assert named(organiser.get(f"{path}?{query}").content) == (with_names if shown else set())
        assert ("Firstname" in organiser.get(f"/studies/study/write-up/?{query}").text) == shown
    assert "R1 &" in files(organiser)["tables.tex"]
    assert organiser.get("/studies/study/write-up.zip?names=on&pseudonyms=on").status_code == 400


def test_the_latex_compiles(organiser, tmp_path):
    rows = {
        "a": ([said("yes", "image", category="bad_image"), said("no", same_answer=True)], {"task": AWKWARD}),
        "b": (FINE, {"task": "[é] ± “ü” 図形 ≤ 🙂"}),
    }
    reviewed_study(rows, name=AWKWARD, stratify_by="world", reviewers=["Zoë O'Neil", "*Дима"])
    for name, text in files(organiser, names="on").items():
        (tmp_path / Path(name).name).write_text(text)
    done = subprocess.run(
        [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"],
        cwd=tmp_path,
        env=os.environ | {"TEXMFVAR": str(tmp_path)},
        capture_output=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout[-1500:]
    assert (tmp_path / "paper.pdf").read_bytes().startswith(b"%PDF")
