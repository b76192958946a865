import pytest

from pixelproof.errors import InputError
from pixelproof.formats.ratings.params import ReadRatings
from pixelproof.formats.ratings.reader import read_ratings
from pixelproof.formats.ratings.table import Rating


def ratings_in(tmp_path, text, **how):
    (tmp_path / "r.csv").write_text(text)
    return read_ratings(ReadRatings(file=tmp_path / "r.csv", **how), extras=True)[0].ratings()


def read(tmp_path, text):
    return ratings_in(tmp_path, "Item;Reviewer;Label;World\n" + text)


def test_labels_are_trimmed_and_one_in_any_case(tmp_path):
    assert read(tmp_path, "007;a; Valid ;maze\n007;b;VALID;maze\n7;a;None;\n") == [
        Rating(2, "007", "a", "Valid", {"world": "maze"}),
        Rating(3, "007", "b", "Valid", {"world": "maze"}),
        Rating(4, "7", "a", "None", {"world": ""}),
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


MTURK = "HITId,WorkerId,AssignmentStatus,Input.url,"
BOTH = {("1", "A", "x"), ("1", "B", "y"), ("2", "A", "y"), ("2", "B", "y")}


def long(header, row):
    return f"{header}\n" + "".join(row.format(*each) + "\n" for each in sorted(BOTH))


@pytest.mark.parametrize(
    ("text", "how"),
    [
        (long("item,rater,score", "{},{},{}"), {}),
        (long("task,worker,label", "{},{},{}"), {}),
        (long(",_unit_id,_worker_id,_created_at,sentiment", "0,{},{},noon,{}"), {}),
        (long("annotation_id,id,annotator,image,lead_time,choice", "9,{},{},a.png,2.5,{}"), {}),
        (long("a,b,c,d", "{},{},{},z"), {"map": {"item": "a", "reviewer": "b", "label": "c"}}),
        (long(MTURK + "Answer.choice", "{},{},Approved,u,{}") + "1,C,Rejected,u,x\n", {}),
        (
            long(MTURK + "Answer.taskAnswers", '''{},{},Submitted,u,"[{{""kind"":{{""label"":""{}""}}}}]"'''),
            {},
        ),
        (
            MTURK
            + "Answer.x.on,Answer.y.on\n1,A,,,true,false\n1,B,,,false,true\n2,A,,,false,true\n2,B,,,false,true\n",
            {},
        ),
        ("id,A, REMARK ,B,gold\n1,x,x,y,x\n2,y,too dark,y,y\n", {}),
        ("A,B\nx,y\ny,y\n", {}),
        ("id,A,B,why\n1,x,y,dark\n2,y,y,\n", {"map": {"reviewer": "A,B"}}),
        ("coder,1,2\nA,x,y\nB,y,y\n", {"layout": "transposed"}),
    ],
)
def test_every_layout_gives_the_same_ratings(tmp_path, text, how):
    found = ratings_in(tmp_path, text, **how)
    first = min(int(each.item) for each in found)  # without ids, a row's number stands in
    assert {(str(int(each.item) - first + 1), each.reviewer, each.label) for each in found} == BOTH


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("item,Ana,ana,Bo\n1,x,y,x\n", "both"),
        ("id,A,B,why\n1,x,y,dark\n2,y,y,\n", "'why' shares no label"),
        (long("id,who,what", "{},{},{}"), "no column 'reviewer' or 'label'.*--map reviewer=COLUMN"),
        (long("id,task_id,worker,label", "7,{},{},{}"), "--map item=id .* or --map item=task_id"),
        (long(MTURK + "Answer.a,Answer.b", "{},{},,,{},z"), r"--map label=Answer.a \(such as 'x'\)"),
        ("item,a,b,c\n1,9,0,1\n2,0,11,0\n3,1,0,8\n", "--layout counts"),
        (",1,2,3,4,5\nA,1,2,3,3,2\nB,1,2,3,3,2\n", "--layout transposed"),
        ("x,y\ny,y\nx,x\n", "first row holds ratings"),
    ],
)
def test_a_table_with_two_readings_is_asked_about(tmp_path, text, said):
    with pytest.raises(InputError, match=said):
        ratings_in(tmp_path, text)


def test_reviewers_who_rate_with_numbers_are_not_taken_for_counts(tmp_path):
    assert len(ratings_in(tmp_path, "item,Ana,Bo\n1,0,0\n2,3,2\n3,1,1\n4,0,1\n")) == 8
