import pytest

from pixelproof.errors import InputError
from pixelproof.formats.ratings import Rating, read_rating_table, read_ratings


def read(tmp_path, text):
    (tmp_path / "r.csv").write_text("Item;Reviewer;Label;World\n" + text)
    return read_ratings(tmp_path / "r.csv")


def test_labels_are_trimmed_and_one_in_any_case(tmp_path):
    assert read(tmp_path, "007;a; Valid ;maze\n007;b;VALID;maze\n7;a;NA;\n") == [
        Rating(2, "007", "a", "Valid", {"world": "maze"}),
        Rating(3, "007", "b", "Valid", {"world": "maze"}),
        Rating(4, "7", "a", "NA", {"world": ""}),
    ]


def test_an_empty_label_and_an_exact_repeat_are_left_out(tmp_path):
    assert [rating.row for rating in read(tmp_path, "1;a;x\n1;b; \n1;a;X\n")] == [2]


def test_every_conflict_and_nameless_rating_is_named_by_row(tmp_path):
    with pytest.raises(
        InputError, match=r"rows 2 and 4: 'a' gave item '1' both 'x' and 'y'; row 5: .* no item"
    ):
        read(tmp_path, "1;a;x\n1;b;x\n1;a;y\n;a;x\n")


def test_a_table_without_ratings_is_refused(tmp_path):
    with pytest.raises(InputError, match="no ratings"):
        read(tmp_path, "")


def test_spellings_of_one_reviewer_or_label_are_alike_and_ids_stay_as_typed(tmp_path):
    ratings = read(tmp_path, "\uff21;O'Neil;1\n1.10;o\u2019neil;1.0\n1.1;O'NEIL;can't\n1.0;Bo;Can\u2019t.\n")
    assert [(each.item, each.reviewer, each.label) for each in ratings] == [
        ("\uff21", "O'Neil", "1"),
        ("1.10", "O'Neil", "1"),
        ("1.1", "O'Neil", "can't"),
        ("1.0", "Bo", "can't"),
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("item,rater,score\n1,A,x\n2,B,x\n", "no column 'reviewer' or 'label'"),
        ("item,Ana,ana,Bo\n1,x,y,x\n", "both"),
    ],
)
def test_other_tables_are_not_taken_for_a_column_per_reviewer(tmp_path, text, said):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(InputError, match=said):
        read_ratings(tmp_path / "r.csv")


def test_a_column_of_remarks_is_warned_of(tmp_path):
    (tmp_path / "r.csv").write_text("id,A,B,why\n1,x,y,dark\n2,y,y,\n")
    (warning,) = read_rating_table(tmp_path / "r.csv").warnings
    assert "'why' counts as a reviewer" in warning


@pytest.mark.parametrize("heading", ["Remarks", " REMARK ", "Notes", "Comments"])
def test_a_column_that_is_named_as_remarks_is_no_reviewer(tmp_path, heading):
    (tmp_path / "r.csv").write_text(f"id,A,{heading},B\n1,x,x,y\n2,y,too dark,y\n")
    table = read_rating_table(tmp_path / "r.csv")
    assert (table.reviewers, table.labels, table.warnings) == (["A", "B"], ["x", "y"], [])
