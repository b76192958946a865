import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from pixelproof.errors import InputError
from pixelproof.formats.tables import as_json, read_table

CLEAN = 'id,answer,note\n007,1.10,"café, ok"\n2,None,NA\n'
ROWS = [{"id": "007", "answer": "1.10", "note": "café, ok"}, {"id": "2", "answer": "None", "note": "NA"}]


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_table(path, **{"required": ("id", "answer")} | options))

    return read


def texts(rows):
    return [{key: row.text(key) for key in row.cells} for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        *(f"id{s}answer{s}note\n007{s}1.10{s}café, ok\n2{s}None{s}NA" for s in "\t;|"),
        CLEAN.replace("id,answer,note", " ID ,Answer,NOTE"),
        'id, answer, note\n007, 1.10, "café, ok"\n2, None, NA\n',
        "Results, final; v2\n\n" + CLEAN + ",,\n\n",
        "id\n" + CLEAN,
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n2", "\nid,answer,note\n2"),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(read, content):
    assert texts(read(content)) == ROWS


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2).encode("utf-16"),
        json.dumps({"version": 1, "data": ROWS}, indent=1),
        json.dumps({row["id"]: {"Answer": row["answer"], "note": row["note"]} for row in ROWS}),
        "\r\n\r\n".join(map(json.dumps, ROWS)),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps(ROWS).replace('"1.10"', "1.10"),
    ],
)
def test_json_reads_the_same_in_every_layout(read, content):
    assert texts(read(content, "t.json")) == ROWS


def test_a_json_array_longer_than_the_buffer_is_read_whole(read):
    rows = read(json.dumps([{"id": n, "answer": "é" * 500} for n in range(1000)], indent=1), "t.json")
    assert [row.text("id") for row in rows] == [str(n) for n in range(1000)]


def test_a_number_is_text_as_typed_and_a_number_again_as_json(read):
    [row] = read('{"id": 1e3, "answer": [1.10, "2", true, NaN]}', "t.jsonl")
    assert row.text("id") == "1e3"
    assert row.cells["answer"][0] == "1.10"
    assert as_json(row.cells["answer"]) == [1.1, "2", True, None]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    rows = read('Title\n\nid,answer\n1,"two\nlines"\n\n2,b\n')
    assert [row.number for row in rows] == [4, 6]


def test_a_quote_in_an_unquoted_tsv_is_text(read):
    assert [row.text("answer") for row in read('id\tanswer\n1\t"A" wins\n2\t"open\n3\tc\n')] == [
        '"A" wins',
        '"open',
        "c",
    ]


def test_a_workbook_gives_cells_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for cells in (["Title"], [], ["ID", "Answer", "Note"], [7, 1.1, "café, ok"], [], [2.0, "None", "NA"]):
        sheet.append(cells)
    sheet["A4"].number_format, sheet["B4"].number_format = "000", "0.00"
    book.save(tmp_path / "t.xlsx")
    rows = list(read_table(tmp_path / "t.xlsx", required=["id", "answer"]))
    assert texts(rows) == ROWS
    assert [row.number for row in rows] == [4, 6]


def test_parquet_is_read(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), tmp_path / "t.parquet")
    assert texts(read_table(tmp_path / "t.parquet")) == ROWS


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("id,reply\n1,2\n", "t.csv", "no column 'answer'; its columns are: id, reply"),
        ("id,answer,Answer\n1,2,3\n", "t.csv", "two columns are named 'Answer'"),
        ("id,answer\n1,2,3\n", "t.csv", "row 2: it has 3 cells and the header has 2"),
        ('id,answer\n1,"open\n2,b\n', "t.csv", "row 2: a quoted cell does not end"),
        (b"id,answer\n1,\x81\x8d\n", "t.csv", "--encoding"),
        ('[{"id": 1, "answer": 2},\n{"id": }]', "t.json", "line 2 is not valid JSON"),
        ('[{"id": 1, "answer": 2},', "t.json", "line 1 is not valid JSON"),
        ("[" * 100_000, "t.json", "Nested too deeply"),
        (b"\xd0\xcf\x11\xe0", "t.xls", "save it as xlsx"),
        (b"PK\x03\x04 cut", "t.xlsx", "not a readable xlsx"),
        (b"PAR1 cut", "t.parquet", "not a readable Parquet"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_the_file_and_the_cause(read, content, name, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read(content, name)


def test_bad_rows_can_be_collected_while_the_rest_is_read(read):
    bad = []
    rows = read('{"id": \n{"id": 2, "answer": 2}\n7\n', "t.jsonl", on_bad_row=lambda n, _: bad.append(n))
    assert (bad, [row.number for row in rows]) == ([1, 3], [2])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", ["ÀÉÎÕÜ ÀÉÎÕÜ x", "± ½ §§ ¶¶ °", "Où ça?"])
def test_the_encoding_is_found_however_late_it_shows(read, encoding, text):
    plain = "1,plain words\n" * 6000
    assert read(f"id,answer\n{plain}2,{text}\n{plain}".encode(encoding))[6000].text("answer") == text


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1251", "Сколько"), ("cp1250", "Ile kół"), ("gbk", "有多少"), ("cp1252", "Où")]
)
@pytest.mark.parametrize("rows_before", [0, 9000])
def test_any_other_encoding_is_asked_for_by_line(read, encoding, text, rows_before):
    content = ("id,answer\r\n" + "1,plain\r\n" * rows_before + f"2,{text}\r\n").encode(encoding)
    with pytest.raises(InputError, match=f"line {rows_before + 2} is not UTF-8 .*CSV UTF-8.*encoding"):
        read(content)
    assert read(content, encoding=encoding)[-1].text("answer") == text


def test_plain_text_with_colour_codes_is_not_taken_for_utf16(read):
    assert read("id,answer\n1,\x1b[31mred\x1b[0m\n")[0].text("answer") == "\x1b[31mred\x1b[0m"


@pytest.mark.parametrize("text", ["ÀÉÎÕÜ ÀÉÎÕÜ", "Được bao nhiêu?", "有多少个圆?", "∠△⊥ 😀"])
@pytest.mark.parametrize("rows", [1, 2, 9000])
def test_utf8_is_never_taken_for_anything_else(read, text, rows):
    assert {row.text("answer") for row in read("id,answer\n" + f"1,{text}\n" * rows)} == {text}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda rows: {"info": {"year": 1}, "images": [{"size": 1}], "questions": rows, "version": 1234},
        lambda rows: {row["id"]: {"question": row["question"]} for row in rows},
    ],
)
def test_rows_inside_a_large_object_are_never_held_whole(tmp_path, monkeypatch, wrap):
    rows = [{"id": str(number), "question": "?" * 3000} for number in range(1200)]
    (tmp_path / "t.json").write_text(json.dumps(wrap(rows)))
    monkeypatch.setattr("pixelproof.formats.tables.jsons.MAX_VALUE", 100_000)
    assert [dict(row.cells) for row in read_table(tmp_path / "t.json", optional=["id", "question"])] == rows


def test_rows_that_are_arrays_have_numbered_columns_unless_the_first_names_them(tmp_path):
    for first, cells in [
        ([], {"0": "Why?", "1": "So"}),
        ([["Question", "Answer"]], {"question": "Why?", "answer": "So"}),
    ]:
        (tmp_path / "t.json").write_text(json.dumps([*first, ["Why?", "So"]]))
        assert [row.cells for row in read_table(tmp_path / "t.json", optional=["question", "answer"])] == [
            cells
        ]
