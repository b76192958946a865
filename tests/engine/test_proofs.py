import json

import pytest

from pixelproof.engine.library import is_bundled
from pixelproof.engine.proofs import checked_marks, prove
from pixelproof.engine.sandbox.process import CallError
from pixelproof.engine.source import WorldSource
from tests.support import tiny

DOT = {"kind": "dot", "at": [1, 2]}


def test_a_proof_may_import_the_renderer_and_return_numpy_values():
    proof = """
        import numpy, renderer
        def marks(scene):
            return [{"kind": "ring", "at": numpy.array(scene["red"]), "radius": numpy.float32(3),
                     "label": renderer.analytic_gold(scene)}]
    """
    scene = json.dumps({"blue": [9, 9], "red": [6, 9]})
    assert prove(tiny.world(proof=proof), scene, width=64, height=64, trust=True) == [
        {"kind": "ring", "at": [6, 9], "radius": 3, "colour": 0, "label": "left"}
    ]


def test_a_proof_is_no_part_of_the_version_but_is_part_of_what_is_trusted(tmp_path, monkeypatch):
    monkeypatch.setattr("pixelproof.paths.WORLDS", tmp_path)
    bundled = WorldSource.from_folder(tiny.write(tmp_path / "tiny", proof=tiny.PROOF))
    assert bundled.files["proof.py"] == tiny.PROOF
    assert bundled.digest == tiny.world().digest
    assert is_bundled(tiny.world())
    assert not is_bundled(tiny.world(proof="# another"))


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        (None, "must return a list"),
        ([DOT] * 1001, "limit is 1,000"),
        ([{"kind": "path", "points": [[1, 1]] * 10_001}] * 2, "20,002 points"),
        ([DOT, {"kind": ["dot"]}], r"\[1\]: A mark is a dict"),
        ([DOT | {"color": 1}], "no field 'color'"),
        ([DOT | {"colour": "red"}], "whole number"),
        ([DOT | {"label": "x" * 41}], "at most 40"),
        ([DOT | {"label": "\x1b[2J"}], "one line"),
        ([DOT | {"at": [65, 2]}], r"\(65, 2\) is off the image"),
        ([DOT | {"at": [float("nan"), 2]}], "finite"),
        ([DOT | {"at": [10**400, True]}], "finite"),
        ([DOT | {"kind": "ring", "radius": 65}], "radius"),
        ([{"kind": "box", "box": [9, 0, 1, 5]}], "in that order"),
        ([{"kind": "path", "points": [[1, 1]]}], "two or more"),
    ],
)
def test_unfit_marks_are_refused_with_their_cause(marks, message):
    with pytest.raises(CallError, match=message):
        checked_marks(marks, 64, 64)


@pytest.mark.parametrize(
    ("proof", "status", "message"),
    [
        (tiny.PROOF, "pass", "all 96 scenes repeat"),
        (tiny.PROOF.replace('scene["red"]', "[hash('a') % 640 / 10, 1]"), "fail", "other marks"),
        (tiny.PROOF.replace('scene["red"]', "[70, 1]"), "fail", "off the image"),
        ("import oracle", "fail", "proof.py"),
    ],
)
def test_verify_checks_the_proof(checks, proof, status, message):
    found = checks(proof=proof)
    assert (found["proof"].status, found["agreement"].status) == (status, "pass")
    assert message in found["proof"].detail


def test_the_inverse_program_cannot_reach_the_proof(checks):
    assert checks(proof=tiny.PROOF, oracle="import proof")["independence"].status == "fail"
