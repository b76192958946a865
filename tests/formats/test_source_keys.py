"""A key is written as its source writes the others."""

import pytest

from pixelproof.formats.editing.edits import InexpressibleError
from pixelproof.formats.inference import open_plan
from pixelproof.formats.recipes import Keys
from pixelproof.formats.tables import as_json
from pixelproof.formats.writeback.keys import spell_key, write_key
from tests.support.benchmark_layouts import LAYOUTS, build
from tests.support.importing import write_rows

WORDS = ["cat", "dog", "eel"]


def written(path, answer, also=(), *, changes=None, position=0):
    with open_plan(path, changes=changes) as plan:
        table = plan.tables[-1]
        key = write_key(table, list(table.questions())[position], answer, also)
    return tuple(key.home), as_json(key.cell)


@pytest.mark.parametrize(
    ("key", "options", "changes", "answers", "cell"),
    [
        ("dog", WORDS, {}, ["eel"], "eel"),
        ("(b)", WORDS, {}, ["eel"], "(c)"),
        ("Option B", WORDS, {}, ["cat"], "Option A"),
        ("A", ["x", "", "z"], {}, ["z"], "C"),
        ("A", ["(B) x", "(A) y"], {}, ["(B) x"], "B"),
        ("A, B", WORDS, {}, ["cat, eel"], "A, C"),
        ("AB", WORDS, {}, ["dog, eel"], "BC"),
        ([0, 1], WORDS, {}, ["eel"], [2]),
        (0, WORDS, {}, ["eel"], 2),
        ("1", WORDS, {"fields.answer_number": "answer"}, ["eel"], "3"),
        (7, [], {}, ["8"], 8),
        (True, [], {}, ["false"], False),
        (1, [], {"keys.values.1": "yes", "keys.values.0": "no"}, ["No"], 0),
        ("2,5", [], {"keys.commas": "decimal"}, ["3.5"], "3,5"),
        ([1, 2], [], {"keys.lists": "sequence"}, ["2, 1"], [2, 1]),
        ("['a', 'b']", [], {}, ["c", "it's"], """['c', "it's"]"""),
        ("a<OR>b", [], {"keys.any_of": "<OR>"}, ["c", "d"], "c<OR>d"),
        ("a<AND>b", [], {"keys.all_of": "<AND>"}, ["c; d"], "c<AND>d"),
    ],
)
def test_it_keeps_the_form_and_the_type(tmp_path, key, options, changes, answers, cell):
    table = write_rows(tmp_path / "t.jsonl", [{"question": "Which?", "options": options, "Answer": key}])
    assert written(table, answers[0], answers[1:], changes=changes) == (("t.jsonl", 1, ("Answer",)), cell)


@pytest.mark.parametrize(
    ("name", "position", "answer", "home", "cell"),
    [
        ("vsr", 0, "true", ("test.jsonl", 1, ("label",)), 1),
        ("cvbench", 0, "2", ("test_3d.parquet", 1, ("answer",)), "(A)"),
        ("naturalbench", 6, "Wet", ("train.parquet", 2, ("Image_0_Question_1",)), "A"),
        ("vqav2", 0, "blue", ("v2_val2014_annotations.json", 1, ("multiple_choice_answer",)), "blue"),
        ("llava, as messages", 1, "x", ("chat.json", 1, ("messages", 4, "content")), "A"),
        ("docvqa", 0, "2 May", ("val_v1.0.json", 1, ("answers",)), ["2 May"]),
        ("raven", 0, "H", ("center_single/RAVEN_1_val.npz", 1, ("target",)), 7),
    ],
)
def test_it_names_the_cell_wherever_that_lies(tmp_path, name, position, answer, home, cell):
    assert written(build(tmp_path, LAYOUTS[name].files), answer, position=position) == (home, cell)


@pytest.mark.parametrize(
    ("name", "answers", "cause"),
    [
        ("vsr", ["true", "false"], "only one accepted answer"),
        ("vsr", ["perhaps"], "not among its options"),
        ("textvqa", ["blue"], "answers that people gave"),
        ("vstar, a file for each image", ["red"], "a place among the options"),
    ],
)
def test_what_the_source_cannot_say_is_refused(tmp_path, name, answers, cause):
    with pytest.raises(InexpressibleError, match=cause):
        written(build(tmp_path, LAYOUTS[name].files), answers[0], answers[1:])


def test_a_key_is_spelt_without_its_source():
    assert spell_key(Keys(written_as="letters"), ["x", "", "z"], "z") == "C"
    assert spell_key(Keys(values={"1": "yes"}), [], "yes") == "1"
