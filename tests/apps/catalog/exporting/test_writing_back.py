import base64
import io
import json
import random
import shutil
import subprocess
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from django.conf import settings
from PIL import Image

from pixelproof.apps.catalog.models import Dataset, Instance, KeptTable
from pixelproof.apps.operations.backup import files as backup_files
from pixelproof.formats.recipes import built_in
from tests.support.benchmark_layouts import LAYOUTS, PICTURE, Layout, build
from tests.support.factories import png
from tests.support.importing import stored, write_rows, zipped
from tests.support.writing_back import (
    COMPANIONS,
    ROWS,
    files_in,
    patched,
    rows_of,
    rule,
    take_in,
    written_back,
)

ASKED = ("question", "options", "answer")
EVERY_LAYOUT = LAYOUTS | {
    "table": Layout("table", {"a.jsonl": [{"question": "Legs?", "answer": "4"}]}, []),
    "vlmevalkit": Layout(
        "vlmevalkit",
        {
            "a.png": PICTURE,
            "a.jsonl": [
                {"index": 1, "question": "Pet?", "A": "cat", "B": "dog", "answer": "B", "image": "a.png"}
            ],
        },
        [],
    ),
    "activevision": Layout(
        "activevision",
        {
            "a.png": PICTURE,
            "data/manifest.json": [
                {
                    "id": "1",
                    "task": "t",
                    "category": "c",
                    "image": "a.png",
                    "question": "Loops?",
                    "answer": "4",
                }
            ],
        },
        [],
    ),
    "pixelproof": Layout(
        "pixelproof",
        {
            "manifest.jsonl": [
                {"question": "Legs?", "answer": "4", "answer_kind": "", "not_for_training": False}
            ]
        },
        [],
    ),
}
VOTED, FIRST_IS_RIGHT = {"textvqa"}, {"vstar, a file for each image"}


def kept_size():
    return sum(path.stat().st_size for path in (settings.HOME / "files").glob("sources/*/*"))


def test_every_recipe_has_a_layout_here():
    assert {layout.recipe for layout in EVERY_LAYOUT.values()} | {"classes"} == set(built_in())


@pytest.mark.parametrize("name", EVERY_LAYOUT)
def test_every_recipe_gives_back_what_went_in_and_then_its_correction(command, source, name):
    went_in = files_in(build(source, EVERY_LAYOUT[name].files))
    options = ("--faulty", "skip", "--recipe", EVERY_LAYOUT[name].recipe)
    take_in(command, source, *options)
    report, files = written_back(command, source)
    assert files == {each: went_in[each] for each in report["files"]}
    assert set(stored("source_file")) <= set(files)

    expected, last = stored(*ASKED), Instance.objects.latest("pk")
    right = next(
        (each for each in last.options if each != last.answer), "7,8" if "," in last.answer else "77"
    )
    right = {"Yes": "No", "no": "yes"}.get(last.answer, right)
    rule(last.key, "corrected", answer=right)
    report, files = written_back(command, source)
    if name in VOTED | FIRST_IS_RIGHT:
        assert ([each["id"] for each in report["not_written"]], report["changed_files"]) == ([last.key], [])
        return
    assert (report["corrected"], len(report["not_written"])) == (1, name in ("vqav2", "naturalbench"))
    for each in report["files"]:
        (source / each).write_bytes(files[each])
    take_in(command, source, *options, name="again")
    right = Instance.objects.get(pk=last.pk).corrected_answer
    assert stored(*ASKED, dataset="again") == [*expected[:-1], (*expected[-1][:2], right)]


CSV = (
    'Quiz of 2020\n\nid,"question",A,B,answer\n1,"Which, é?",x,y,"B"\n2,"Two\nlines?",x,y,A\n\n'
    '3,Third?,x,y,A\n4,"A ""fourth""?", x ,y,B\n5,Fifth?,x,y,A'
)
CSV_MENDED = (
    'Quiz of 2020\n\nid,"question",A,B,answer\n1,"Which, é?",x,y,"A"\n\n'
    '3,"Third, now?",x,z,B\n4,"A ""fourth""?", x ,y,B\n5,Fifth?,x,y,B'
)
TSV = (
    'id\tquestion\tA\tB\tanswer\n1\t"Open é\tx\ty\tB\n2\tb\tx\ty\tA\n3\tc\tx\ty\tA\n'
    '4\t"d" e\tx\ty\tB\n5\tf\tx\ty\tA\n'
)
TSV_MENDED = (
    'id\tquestion\tA\tB\tanswer\n1\t"Open é\tx\ty\tA\n3\tThird, now?\tx\tz\tB\n'
    '4\t"d" e\tx\ty\tB\n5\tf\tx\ty\tB\n'
)


ROWS_MENDED = rows_of({1: "A", 3: "B", 4: "B", 5: "B"}, ("Third, now?", "z"))
JSONS = {
    "lines": lambda rows: "\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
    "one line": lambda rows: json.dumps(rows, separators=(",", ":")),
    "indented": lambda rows: json.dumps(rows, indent="\t", ensure_ascii=False) + "\n",
    "wrapped": lambda rows: json.dumps({"tags": ["a"], "data": rows, "version": 1.0}, indent=2),
    "by id": lambda rows: json.dumps({f"n{row['id']}": row for row in rows}, indent=1),
    "arrays": lambda rows: json.dumps([list(rows[0]), *(list(row.values()) for row in rows)]),
}
TEXTS = {"a b.csv": (CSV, CSV_MENDED), "é.tsv": (TSV, TSV_MENDED)} | {
    f"{name}.json": (write(ROWS), write(ROWS_MENDED)) for name, write in JSONS.items()
}


def mend_five():
    rule("1", "corrected", answer="x")
    rule("2", "invalid")
    rule("3", "rewritten", question="Third, now?", options=["x", "z"], answer="z")
    rule("4", "valid")
    rule("5", "corrected", answer="y", reason="It is *plainly* y.")


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    ("mark", "codec", "ending"),
    [("", "utf-8", "\n"), ("\ufeff", "utf-8", "\r\n"), ("\ufeff", "utf-16-be", "\r\n"), ("", "cp1252", "\r")],
)
def test_a_table_of_text_changes_only_in_its_ruled_cells(command, source, name, mark, codec, ending):
    before, after = ((mark + text.replace("\n", ending)).encode(codec) for text in TEXTS[name])
    (source / name).write_bytes(before)
    take_in(command, source, *["--encoding", codec] * (codec == "cp1252"))
    mend_five()
    report, files = written_back(command, source)
    assert files[name] == after
    assert [report[each] for each in ("instances", "corrected", "rewritten", "dropped")] == [4, 2, 1, 1]
    assert r"It is \*plainly\* y." in files["pull-request.md"].decode()


@pytest.mark.parametrize("shape", JSONS)
@pytest.mark.parametrize("gone", [{1}, {4, 5}, {1, 2, 4}])
def test_json_stays_whole_whichever_rows_go(command, source, shape, gone):
    (source / "a.json").write_text(JSONS[shape](ROWS) + "\n")
    take_in(command, source)
    for key in gone:
        rule(str(key), "invalid")
    left = [row for row in ROWS if row["id"] not in gone]
    assert written_back(command, source)[1]["a.json"].decode() == JSONS[shape](left) + "\n"


def test_the_patch_applies_in_a_folder_within_a_repository(command, source):
    subprocess.run(["git", "init", "--quiet", source.parent], check=True)
    take_in(command, write_rows(source / "a.jsonl", ROWS))
    rule("2", "invalid")
    assert written_back(command, source)[0]["patch"] == "corrections.patch"


def test_parquet_keeps_its_schema_and_compression(command, source):
    table = pa.Table.from_pylist(ROWS).replace_schema_metadata({"made": "by hand"})
    pq.write_table(table, source / "a.parquet", compression="zstd", row_group_size=2)
    take_in(command, source)
    mend_five()
    report, files = written_back(command, source)
    file = pq.ParquetFile(io.BytesIO(files["a.parquet"]))
    assert (file.read().to_pylist(), report["patch"]) == (ROWS_MENDED, None)
    assert file.schema_arrow.equals(pq.read_schema(source / "a.parquet"), check_metadata=True)
    assert file.metadata.row_group(0).column(0).compression == "ZSTD"


def test_a_key_that_its_column_cannot_hold_is_listed(command, source):
    write_rows(source / "a.parquet", [{"id": n, "question": f"Q{n}?", "answer": n} for n in (1, 2)])
    take_in(command, source, "--map", 'answer_kind="text"')
    rule("1", "corrected", answer="many")
    rule("2", "corrected", answer="5")
    report, files = written_back(command, source)
    assert pq.read_table(io.BytesIO(files["a.parquet"]))["answer"].to_pylist() == [1, 5]
    assert "int64" in files["not-written.txt"].decode()
    assert (report["corrected"], [each["id"] for each in report["not_written"]]) == (1, ["1"])


@pytest.mark.parametrize("has_formula", [False, True])
def test_a_workbook_keeps_its_other_sheets_and_its_styles(command, source, has_formula):
    def cells(rows):
        return [(row["id"], row["question"], *row["options"], row["answer"]) for row in rows]

    book, header = openpyxl.Workbook(), ("id", "question", "A", "B", "answer")
    for row in [header, *cells(ROWS)]:
        book.active.append(row)
    book.active["E2"].font = openpyxl.styles.Font(bold=True)
    book.active["A9"] = "=SUM(A2:A6)" if has_formula else None
    book.create_sheet("notes")["A1"] = "Kept"
    book.save(source / "a.xlsx")
    take_in(command, source)
    mend_five()
    book = openpyxl.load_workbook(io.BytesIO(written_back(command, source)[1]["a.xlsx"]))
    expected = [header, *cells(ROWS_MENDED)]
    expected[2:2] = [(None,) * 5] * has_formula  # the formula names rows, so they stay in their places
    assert list(book.active.values)[: len(expected)] == expected
    assert (book.active["E2"].font.bold, book["notes"]["A1"].value) == (True, "Kept")


@pytest.mark.parametrize(
    ("before", "said", "after"),
    [
        (
            {"options": "['p', 'q']"},
            {"options": ["r", "p", "q"]},
            {"options": "['r', 'p', 'q']", "answer": "C"},
        ),
        ({"options": "p|q"}, {"options": ["q", "r"]}, {"options": "q|r", "answer": "A"}),
        (
            {"options": {"A": "a", "B": "b"}},
            {"options": ["b", "c"]},
            {"options": {"A": "b", "B": "c"}, "answer": "A"},
        ),
        (
            {"question": "Which?\n(A) a\n(B) b\nBe brief."},
            {"question": "Which one?\nBe brief.", "options": ["c", "d", "b"]},
            {"question": "Which one?\n(A) c\n(B) d\n(C) b\nBe brief.", "answer": "C"},
        ),
        (
            {"hint": "Look left.", "options": ["a", "b"]},
            {"question": "Hint: Look left.\nWhich is red?"},
            {"question": "Which is red?"},
        ),
    ],
)
def test_a_rewrite_is_written_as_the_row_writes_its_words(command, source, before, said, after):
    row = {"id": "1", "question": "Which?", "answer": "B"} | before
    write_rows(source / "a.jsonl", [row])
    take_in(command, source)
    rule("1", "rewritten", **said)
    assert json.loads(written_back(command, source)[1]["a.jsonl"]) == row | after


def test_a_ruling_on_a_rewrite_goes_back_under_the_old_id(command, source):
    write_rows(source / "a.jsonl", ROWS[:2])
    take_in(command, source)
    for key in "12":
        rule(key, "rewritten", question=f"New {key}?")
    rule("1-rewritten", "corrected", answer="x")
    rule("2-rewritten", "invalid")
    assert json.loads(written_back(command, source)[1]["a.jsonl"]) == ROWS[0] | {
        "question": "New 1?",
        "answer": "A",
    }


@pytest.mark.parametrize(
    ("said", "turned", "key"),
    [
        ({}, "zxy", "B"),
        ({"options": ["x", "w", "z"], "answer": "w"}, "zxw", "C"),
        ({"options": ["x", "y"]}, "xy", "A"),
        ({"options": ["x", "y", "z", "w"], "answer": "w"}, "zxyw", "D"),
    ],
)
def test_a_rewrite_rewords_the_copies_too_each_in_its_own_order(command, source, said, turned, key):
    row = {"question": "Which?", "options": list("xyz"), "answer": "A"}
    rows = [{"id": 1} | row, {"id": 2} | row, {"id": 3} | row | {"options": list("zxy"), "answer": "B"}]
    take_in(command, write_rows(source / "a.jsonl", rows))
    rule("1", "rewritten", question="Which one?", **said)
    report, files = written_back(command, source)
    first, second, third = map(json.loads, files["a.jsonl"].splitlines())
    assert (report["rewritten"], report["dropped"], second) == (3, 0, first | {"id": 2})
    assert third == {"id": 3, "question": "Which one?", "options": list(turned), "answer": key}


def test_a_copy_follows_later_rulings_on_the_rewrite_but_not_one_of_two_rewrites(command, source):
    rows = [ROWS[n] | {"id": f"{n}{copy}"} for n in range(3) for copy in "abc"]
    take_in(command, write_rows(source / "a.jsonl", rows))
    for key in ("0a", "1a", "2a", "2b"):
        rule(key, "rewritten", question=f"New {key}?")
    rule("0a-rewritten", "corrected", answer="x")
    rule("1a-rewritten", "invalid")
    written = map(json.loads, written_back(command, source)[1]["a.jsonl"].splitlines())
    assert {row["id"]: (row["question"], row["answer"]) for row in written} == {
        **dict.fromkeys(("0a", "0b", "0c"), ("New 0a?", "A")),
        **{key: (f"New {key}?", "A") for key in ("2a", "2b")},
    }


def test_a_second_answer_is_written_where_the_source_lists_answers_and_else_is_listed(command, source):
    write_rows(source / "a.jsonl", ROWS[:2])
    write_rows(source / "b.jsonl", [{"id": 9, "question": "Date?", "answers": ["1 May", "May 1"]}])
    take_in(command, source)
    rule("1", "valid", accepted=["x"])
    rule("2", "corrected", answer="y", accepted=["x"])
    rule("9", "valid", accepted=["May Day"])
    report, files = written_back(command, source)
    assert [json.loads(line)["answer"] for line in files["a.jsonl"].splitlines()] == ["B", "B"]
    assert json.loads(files["b.jsonl"])["answers"] == ["1 May", "May 1", "May Day"]
    assert [each["id"] for each in report["not_written"]] == ["1", "2"]
    assert "Also right: 'x'" in files["not-written.txt"].decode()


def test_a_dropped_question_takes_its_joined_row_along(command, source):
    write_rows(source / "questions.json", [{"id": n, "question": f"Q{n}?"} for n in (1, 2, 3)])
    (source / "keys.csv").write_text("id,answer\n3,c\n2,b\n1,a\n")
    take_in(command, source)
    rule("1", "corrected", answer="z")
    rule("2", "invalid")
    _, files = written_back(command, source)
    assert [row["id"] for row in json.loads(files["questions.json"])] == [1, 3]
    assert files["keys.csv"] == b"id,answer\n3,c\n1,z\n"


def test_a_conversation_loses_a_pair_of_turns_but_not_its_image(command, source):
    def talk(*texts):
        turns = [{"from": ("human", "gpt")[n % 2], "value": text} for n, text in enumerate(texts)]
        return [{"id": "c", "image": "a.png", "conversations": turns}]

    build(source, {"a.png": PICTURE, "a.json": talk("<image>\nOne?", "a", "Two?", "b", "Three?", "c")})
    take_in(command, source)
    rule("c-1", "invalid")
    rule("c-3", "rewritten", question="Four?", answer="d")
    assert json.loads(written_back(command, source)[1]["a.json"]) == talk("<image>\nTwo?", "b", "Four?", "d")


def test_one_of_a_list_of_questions_goes_alone(command, source):
    pairs = [{"question": f"Q{n}?", "answer": n} for n in range(3)]
    write_rows(source / "a.parquet", [{"id": "r", "pairs": pairs}])
    take_in(command, source)
    rule("r-1", "invalid")
    rule("r-3", "corrected", answer="9")
    [row] = pq.read_table(io.BytesIO(written_back(command, source)[1]["a.parquet"])).to_pylist()
    assert row["pairs"] == [pairs[1], pairs[2] | {"answer": 9}]


def test_a_ruling_never_changes_the_other_questions_of_its_row(command, source):
    take_in(command, build(source, LAYOUTS["naturalbench"].files))
    rule("0-1", "rewritten", question="Soaked?")
    rule("1-1", "invalid")
    report, files = written_back(command, source)
    reasons = {each["id"]: each["reason"] for each in report["not_written"]}
    assert "another question shares the cell" in reasons["0-1"]
    assert "also holds questions that stay" in reasons["1-1"]
    assert files["train.parquet"] == (source / "train.parquet").read_bytes()


def test_rows_that_borrow_a_dropped_rows_image_keep_it(command, source):
    image = base64.b64encode(noise(0)).decode()
    lines = ["index\tquestion\tanswer\timage\n", f"1\tA?\ta\t{image}\n", "2\tB?\tb\t1\n", "3\tC?\tc\t1\n"]
    (source / "a.tsv").write_text("".join(lines))
    take_in(command, source)
    rule("1", "invalid")
    assert written_back(command, source)[1]["a.tsv"].decode() == f"{lines[0]}2\tB?\tb\t{image}\n3\tC?\tc\t2\n"


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.csv", "id,question\n1,A?\n2,B?\n", "id,question,answer\n1,A?,\n2,B?,dog\n"),
        ("a.csv", "id,question,label\n1,A?,cat\n2,B?\n", "id,question,label\n1,A?,cat\n2,B?,dog\n"),
        (
            "a.jsonl",
            '{"id":1,"question":"A?","choices":["cat","dog"],"answer":0}\n'
            '{"id":2,"question":"B?","choices":["cat","dog"]}\n',
            '{"id":1,"question":"A?","choices":["cat","dog"],"answer":0}\n'
            '{"id":2,"question":"B?","choices":["cat","dog"],"answer":1}\n',
        ),
    ],
)
def test_first_labels_go_back(command, source, name, before, after):
    (source / name).write_text(before)
    take_in(command, source, "--unlabelled")
    rule("2", "corrected", answer="dog")
    report, files = written_back(command, source)
    assert (files[name].decode(), report["labelled"]) == (after, 1)


def test_a_folder_for_each_class_goes_back_as_moves(command, source):
    names = ["train/cat/1.png", "train/cat/2 b.png", "train/dog/1.png", "train/dog/3.png"]
    before = files_in(build(source, dict.fromkeys(names, PICTURE)))
    take_in(command, source)
    assert written_back(command, source)[1] == {"moves.csv": "\ufefffrom,to\r\n".encode()}
    rule(names[0], "corrected", answer="dog")
    rule(names[1], "invalid")
    _, files = written_back(command, source)
    moves = files["moves.csv"].decode().splitlines()[1:]
    assert moves == ["train/cat/1.png,train/dog/1-2.png", "train/cat/2 b.png,"]
    (patch := source.parent / "patch").write_bytes(files["corrections.patch"])
    moved = {"train/dog/1-2.png": before[names[0]]} | {name: before[name] for name in names[2:]}
    assert files_in(patched(source, patch)) == moved


@pytest.mark.parametrize("name", ["raven", "vstar, a file for each image"])
def test_a_file_that_is_one_invalid_question_is_removed(command, source, name):
    take_in(command, build(source, LAYOUTS[name].files))
    rule(LAYOUTS[name].rows[0][0], "invalid")
    report, files = written_back(command, source)
    assert (report["dropped"], set(files) - COMPANIONS) == (1, set())


def noise(seed):
    Image.frombytes("RGB", (150, 150), random.Random(seed).randbytes(67500)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl"])
def test_embedded_images_are_not_stored_twice(command, source, name):
    def cell(data):
        return {"bytes": data, "path": None} if name == "a.parquet" else base64.b64encode(data).decode()

    table = write_rows(
        source / name, [{"question": "Q?", "answer": "a", "image": cell(noise(n))} for n in range(8)]
    )
    take_in(command, source)
    assert kept_size() < table.stat().st_size / 5
    assert written_back(command, source)[1] == {name: table.read_bytes()}


def test_the_kept_tables_follow_the_dataset(command, source, tmp_path):
    write_rows(source / "old.jsonl", ROWS)
    (upload := tmp_path / "a.zip").write_bytes(zipped(source))
    take_in(command, upload)
    upload.unlink()
    assert written_back(command, source)[1] == files_in(source)
    assert any(name.startswith("sources/") for name in backup_files.lasting_names())

    rule("1", "corrected", answer="x")
    (source / "old.jsonl").unlink()
    write_rows(source / "new.jsonl", ROWS[::-1])
    take_in(command, source, "--update")
    report, files = written_back(command, source)
    assert (report["files"], json.loads(files["new.jsonl"].splitlines()[-1])["answer"]) == (
        ["new.jsonl"],
        "A",
    )
    assert kept_size() < 1.5 * len(files["new.jsonl"])

    take_in(
        command,
        write_rows(source / "more.jsonl", [{"id": 9, "question": "More?", "answer": "a"}]),
        "--append",
    )
    assert written_back(command, source)[0]["files"] == ["more.jsonl", "new.jsonl"]


def test_the_kept_tables_go_with_the_dataset(command, source):
    write_rows(source / "a.jsonl", ROWS)
    for name in ("d", "other"):
        take_in(command, source, name=name)
    assert command("datasets", "delete", "other").code == 0
    assert written_back(command, source)[1] == files_in(source)
    assert command("datasets", "delete", "d").code == 0
    assert kept_size() == 0


def test_a_dataset_without_a_source_says_how_to_get_one(command, source, tmp_path):
    write_rows(source / "a.jsonl", ROWS)
    take_in(command, source)
    KeptTable.objects.all().delete()
    refused = command("export", "d", "--format", "source", "--out", tmp_path / "out")
    assert (refused.code, "--update" in refused.err, (tmp_path / "out").exists()) == (2, True, False)
    take_in(command, source, "--update")
    assert written_back(command, source)[1] == files_in(source)


def test_the_api_gives_the_source_as_a_zip(command, source, organiser, run_jobs):
    write_rows(source / "a.jsonl", ROWS)
    take_in(command, source)
    rule("1", "invalid")
    job = organiser.post("/api/v1/exports/", {"dataset": "d", "format": "source"}).json()
    run_jobs()
    result = organiser.get(f"/api/v1/jobs/{job['id']}/").json()["result"]
    archive = zipfile.ZipFile(io.BytesIO(organiser.get(result["download_url"]).getvalue()))
    assert archive.namelist() == ["a.jsonl", "corrections.patch", "pull-request.md"]


def test_the_rulings_that_repope_implies_turn_pope_into_it(command, shared, tmp_path):
    def rows(data):
        return [json.loads(line) for line in data.splitlines()]

    source = shutil.copytree(shared / "benchmarks/pope", tmp_path / "pope")
    tasks = ("adversarial", "popular", "random")
    old = {task: rows((source / f"coco_pope_{task}.json").read_bytes()) for task in tasks}
    new = {task: rows((shared / f"benchmarks/repope/coco_repope_{task}.json").read_bytes()) for task in tasks}
    (images := tmp_path / "images").mkdir()
    for name in {row["image"] for task in tasks for row in old[task]}:
        (images / name).write_bytes(png())
    take_in(command, source, "--image-root", images)
    labels, errata = {(row["image"], row["text"]): row["label"] for each in new.values() for row in each}, {}
    for task in tasks:
        for row in old[task]:
            if (label := labels.get(asked := (row["image"], row["text"]))) != row["label"]:
                ruling = {"ruling": "corrected", "answer": label} if label else {"ruling": "invalid"}
                errata.setdefault(asked, {"id": f"{task}-{row['question_id']}"} | ruling)
    assert (
        command("errata", "import", "d", write_rows(tmp_path / "errata.jsonl", list(errata.values()))).code
        == 0
    )
    _, files = written_back(command, source)
    assert {task: rows(files[f"coco_pope_{task}.json"]) for task in tasks} == new


def test_math_v_goes_back_with_letters_and_a_diff_of_its_corrected_lines(command, shared, tmp_path):
    source = shutil.copytree(shared / "benchmarks/mathv", tmp_path / "mathv")
    take_in(command, source)
    worded = next(
        each for each in Dataset.objects.get().instances.order_by("pk") if "B" not in (each.options or "B")
    )
    position = next(n for n, option in enumerate(worded.options) if option != worded.answer)
    rule(worded.key, "corrected", answer=worded.options[position])
    rule("4", "corrected", answer="5")
    lines = written_back(command, source)[1]["corrections.patch"].decode().split("\n")[3:]
    removed, added = ([json.loads(line[1:]) for line in lines if line[:1] == mark] for mark in "-+")
    keys = {"4": "5", worded.key: "ABCDE"[position]}
    assert [row["id"] for row in removed] == list(keys)
    assert added == [row | {"answer": keys[row["id"]]} for row in removed]


def test_a_yes_or_a_no_is_written_in_the_words_of_the_old_key(command, source):
    cases = [(True, "no", False), ("Yes", "no", "No"), ("no", "True", "yes"), ("FALSE", "yes", "TRUE")]
    rows = [{"id": f"q{n}", "question": f"Is {n} big?", "answer": case[0]} for n, case in enumerate(cases)]
    write_rows(source / "a.jsonl", rows)
    take_in(command, source)
    for row, (_, ruled, _) in zip(rows, cases, strict=True):
        rule(row["id"], "corrected", answer=ruled)
    _, files = written_back(command, source)
    assert [json.loads(line)["answer"] for line in files["a.jsonl"].splitlines()] == [
        case[2] for case in cases
    ]
