import json
from pathlib import Path

import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

from pixelproof.stats.agreement import NAMES

CASES = Path(__file__).parents[1] / "cases" / "ratings"


@pytest.fixture
def agreement(command, tmp_path):
    def run(text, *options):
        (tmp_path / "ratings.csv").write_text(text)
        return command("agreement", tmp_path / "ratings.csv", *options)

    return run


def test_any_ratings_table_gets_all_six_statistics(agreement):
    labels = [("ok", "ok")] * 80 + [("ok", "flag")] * 10 + [("flag", "OK")] * 5 + [("flag", "flag")] * 5
    rows = "".join(f"{at},A,{first}\n{at},B,{second}\n" for at, (first, second) in enumerate(labels))
    stats = agreement(f"item,reviewer,label\n{rows}").json
    assert {name: each["value"] for name, each in stats.items() if name in NAMES} == pytest.approx(
        {
            "percent_agreement": 0.85,
            "cohen_kappa": 0.318182,
            "fleiss_kappa": 0.314286,
            "krippendorff_alpha": 0.317714,
            "gwet_ac1": 0.808,
            "pabak": 0.7,
        },
        abs=1e-6,
    )


def test_an_unused_category_counts_once_it_is_declared(agreement):
    table = "item,reviewer,label\n1,A,ok\n1,B,ok\n"
    assert "Only one category" in agreement(table).json["gwet_ac1"]["reason"]
    assert agreement(table, "--categories", "ok,flag").json["gwet_ac1"]["value"] == 1
    assert agreement(table, "--categories", "yes,no").code == 2


def test_a_missing_column_is_named(agreement):
    refused = agreement("item,label\n1,ok\n")
    assert (refused.code, "reviewer" in refused.err) == (2, True)


def test_wide_characters_and_a_final_full_stop_make_no_new_label_or_item(agreement):
    stats = agreement("item,reviewer,label\n1,A,ok\n\uff11,B,\uff4f\uff4b\n2,A,ok.\n2,B,ok\n").json
    assert (stats["percent_agreement"]["value"], stats["percent_agreement"]["n"]) == (1, 2)


def test_a_column_for_each_reviewer_is_read(agreement):
    stats = agreement("item,Ann,Bo,Cy,note\n1,yes,yes,no,dim\n2,no,no,no,\n3,yes,,yes,\n4,no,yes,yes,\n").json
    assert (stats["reviewers"], stats["items"], stats["categories"]) == (
        ["Ann", "Bo", "Cy"],
        4,
        ["yes", "no"],
    )
    assert stats["krippendorff_alpha"]["value"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("name", "options", "share", "items"),
    [
        ("other-names.csv", "", 1 / 2, 2),
        ("other-names.csv", "--map item=HITId --map reviewer=WorkerId --map label=Answer.choice", 1 / 2, 2),
        ("row-per-reviewer.csv", "--layout transposed", 2 / 3, 3),
        ("counts.csv", "--layout counts", 1, 4),
        ("fields-as-reviewers.json", "", 1, 2),
        ("missing-as-NA.csv", "--missing NA", 1, 3),
        ("missing-as-NA.csv", "--categories valid,flagged,NA", 3 / 5, 5),
    ],
)
def test_files_as_people_have_them(command, name, options, share, items):
    found = command("agreement", CASES / name, *options.split()).json["percent_agreement"]
    assert (found["value"], found["n"]) == (pytest.approx(share), items)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("counts.csv", ["--layout counts", "--layout wide"]),
        ("row-per-reviewer.csv", ["--layout transposed", "--layout wide"]),
        ("missing-as-NA.csv", ["--missing NA", "--categories"]),
    ],
)
def test_two_readings_are_asked_about(command, name, options):
    asked = command("agreement", CASES / name)
    assert asked.code == 2 and all(each in asked.err for each in options)


def test_counts_give_fleiss_kappa_and_no_cohens(agreement):
    counts = [[4, 0, 0], [0, 3, 1], [0, 0, 0], [1, 0, 3], [0, 4, 0], [2, 2, 0]]
    table = "Subject,a,b,c,Total\n" + "".join(f"{at},{a},{b},{c},4\n" for at, (a, b, c) in enumerate(counts))
    stats = agreement(table, "--layout", "counts").json
    assert stats["fleiss_kappa"]["value"] == pytest.approx(fleiss_kappa([row for row in counts if any(row)]))
    assert (stats["cohen_kappa"]["value"], stats["reviewers"], stats["items"]) == (None, [], 5)


def test_a_scale_orders_numbers_by_value_and_words_as_declared(agreement):
    numbers = agreement("item,A,B\n1,10,9\n2,2,2.0\n3,9,10\n4,2,9\n", "--scale", "ordinal").json
    table = "item,A,B\n1,high,mid\n2,low,low\n3,mid,high\n4,low,mid\n"
    words = agreement(table, "--scale", "ordinal", "--categories", "low,mid,high").json
    assert numbers["categories"] == ["2", "9", "10"]
    assert [numbers[name] for name in NAMES] == [words[name] for name in NAMES]
    assert numbers["percent_agreement"]["value"] == 0.25
    assert "--categories" in agreement(table, "--scale", "ordinal").err
    assert "needs numbers" in agreement(table, "--scale", "interval").err
    assert "--scale" in agreement(table, "--weights", "linear").err


def test_another_encoding_can_be_named(command, tmp_path):
    (tmp_path / "r.csv").write_text("item,A,B\n1,да,да\n", encoding="cp1251")
    stats = command("agreement", tmp_path / "r.csv", "--encoding", "cp1251").json
    assert stats["categories"] == ["да"]


@pytest.mark.parametrize(
    ("text", "options", "reviewers"),
    [
        ("id,text,labels\n1,a,\"['x', 'x', 'y']\"\n2,b,\"['y', 'y']\"\n", [], []),
        ('id,annotators,annotations\n1,"A,B,C","x,x,y"\n2,"C,A","y,y"\n', [], ["A", "B", "C"]),
        ('id,fluency,style\n1,"[1, 1, 2]",[1]\n2,"[2, 2]",[1]\n', ["--map", "label=fluency"], []),
        ("item,count,x,y,class\n1,3,2,1,0\n2,2,0,2,1\n", ["--layout", "counts", "--map", "label=x,y"], []),
        (
            "Participant id,Status,Q1,Q2\nA,ok,x,y\nB,ok,x,y\nC,ok,y,\n",
            ["--map", "item=Q1,Q2"],
            ["A", "B", "C"],
        ),
        (
            "INPUT:image,OUTPUT:result,GOLDEN:result,ASSIGNMENT:worker_id\n"
            "1,x,,A\n1,x,,B\n1,y,,C\n2,y,y,A\n2,y,y,B\n",
            [],
            ["A", "B", "C"],
        ),
    ],
)
def test_the_same_five_ratings_in_other_shapes(agreement, text, options, reviewers):
    found = agreement(text, *options).json
    assert (found["percent_agreement"]["value"], found["reviewers"]) == (pytest.approx(2 / 3), reviewers)


@pytest.mark.parametrize(
    ("column", "cells", "options", "reviewers"),
    [
        ("annotator_labels", [["x", "x", "y"], ["y", "y"]], [], []),
        ("evals", [{"A": "x", "B": "x", "C": "y"}, {"C": "y", "A": "y"}], [], ["A", "B", "C"]),
        (
            "annotators",
            [[{"annotator_id": "ABC"[n], "label": x} for n, x in enumerate(each)] for each in ("xxy", "yy")],
            [],
            ["A", "B", "C"],
        ),
        ("votes", [{"x": 2, "y": 1}, {"y": 2}], ["--layout", "counts", "--map", "label=votes"], []),
    ],
)
def test_one_cell_holds_all_of_an_items_ratings(command, tmp_path, column, cells, options, reviewers):
    rows = [
        {"uid": f"u{n}", "label": "x", "tokens": ["a", "a"], column: each} for n, each in enumerate(cells)
    ]
    (tmp_path / "r.json").write_text(json.dumps(rows))
    found = command("agreement", tmp_path / "r.json", *options).json
    assert (found["percent_agreement"]["value"], found["reviewers"]) == (pytest.approx(2 / 3), reviewers)
    assert command("agreement", tmp_path / "r.json").code == (2 if options else 0)


@pytest.mark.parametrize(
    "text", [",yes,no\nyes,20,5\nno,10,15\n", ",yes,no\nno,10,15\nyes,20,5\nAll,30,20\n"]
)
def test_a_cross_table_gives_the_textbooks_kappa(agreement, text):
    found = agreement(text).json
    assert (found["layout"], found["items"], found["cohen_kappa"]["value"]) == (
        "crossed",
        50,
        pytest.approx(0.4),
    )


@pytest.mark.parametrize(
    ("text", "options", "advice"),
    [
        ("id,ann1,ann2,final\n1,a,b,a\n2,b,b,b\n", [], "--map reviewer=ann1,ann2."),
        ("id,Ana,Ben,agree\n1,1,1,1\n2,0,1,0\n3,0,0,1\n", [], "--map reviewer=Ana,Ben."),
        ("left,right,count\n1,1,1520\n2,1,234\n1,2,266\n3,1,2\n", [], "'count' seems to count"),
        ("id,labels\n1,\"['joy', 'pride']\"\n2,['fear']\n", [], "--map label=labels"),
        ("worker,Status,Q1,Q2\nA,ok,x,y\nB,ok,y,y\n", ["--layout", "transposed"], "'Status' shares no label"),
        (",cat,dog,fox\ncat,20,5,1\ndog,10,15,5\nowl,1,2,20\n", [], "--layout crossed"),
        ("item,count,x,y\n1,3,2,1\n2,2,0,2\n", ["--layout", "counts"], "'count' may be a sum"),
    ],
)
def test_it_asks_about_a_column_that_may_hold_no_ratings(agreement, text, options, advice):
    asked = agreement(text, *options)
    assert (asked.code, advice in asked.err) == (2, True)


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("item,reviewer,label,world", "{at},A,{a},{task}\n{at},B,{b},{task}\n", ()),
        ("item,reviewer,label,task", "{at},A,{a},{task}\n{at},B,{b},{task}\n", ()),
        ("item,reviewer,label,topic", "{at},A,{a},{task}\n{at},B,{b},{task}\n", ("--map", "task=topic")),
        ("item,labels,world", "{at},\"['{a}', '{b}']\",{task}\n", ()),
        ("item,labels,topic", "{at},\"['{a}', '{b}']\",{task}\n", ("--map", "task=topic")),
    ],
)
def test_a_column_of_tasks_gives_the_same_clustered_interval_in_every_layout(agreement, header, row, options):
    def interval(header, row, *options):
        rows = (
            row.format(at=at, a="ok", b="ok" if at % 4 else "flag", task=f"t{at % 4}") for at in range(40)
        )
        found = agreement(f"{header}\n{''.join(rows)}", *options).json["percent_agreement"]
        return found["low"], found["clustered_low"]

    low, clustered_low = interval("item,rater1,rater2,world", "{at},{a},{b},{task}\n")
    assert clustered_low < low
    assert interval(header, row, *options) == (low, clustered_low)
