import io
import json
import pickle

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.images import shown_bytes
from pixelproof.formats.recipes import built_in, parse_recipe, recipe_text
from tests.support.benchmark_layouts import LAYOUTS, build, panels
from tests.support.importing import make_benchmark, stored, write_rows, zipped

WHOLE = ("key", "content_hash", "answer", "answer_kind", "accepted_answers", "task", "extra", "source_file")


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_benchmark_needs_no_mapping_and_its_saved_recipe_reads_it_alike(command, tmp_path, name):
    layout, saved = LAYOUTS[name], tmp_path / "saved.toml"
    folder = build(tmp_path / "source", layout.files)
    split = ["--split=val"] * (name == "blink")
    finished = command("import", folder, "--name", "d", "--save-recipe", saved, *split)
    assert (finished.code, finished.json["recipe"]) == (0, layout.recipe), finished.err
    found = Instance.objects.order_by("pk")
    assert [(i.key, i.question, i.options, i.answer, len(i.image_ids)) for i in found] == layout.rows
    dataset, first = Dataset.objects.get(), stored(*WHOLE)
    assert (dataset.metric, dataset.recipe) == (layout.metric, saved.read_text())
    assert dataset.stated_headline == built_in()[layout.recipe].headline
    for column in filter(None, [dataset.headline.column, dataset.headline.bias_column]):
        assert all(column in extra for extra in stored("extra"))
    for recipe in (saved, layout.recipe):
        command("datasets", "delete", "d")
        assert command("import", folder, "--name", "d", "--recipe", recipe, *split).code == 0
        assert (stored(*WHOLE), Dataset.objects.get().recipe) == (first, dataset.recipe)


def test_every_built_in_recipe_is_listed_and_can_be_saved(command, organiser):
    listed = command("recipes", "list").json
    assert listed == organiser.get("/api/v1/recipes/").json()
    for name in (each["name"] for each in listed["recipes"]):
        recipe = parse_recipe(command("recipes", "show", name).json["text"])
        assert (recipe.name, name.isalnum(), parse_recipe(recipe_text(recipe))) == (name, True, recipe)
    assert organiser.get("/api/v1/recipes/vsr/").json() == command("recipes", "show", "vsr").json
    assert (command("recipes", "show", "vs").code, organiser.get("/api/v1/recipes/vs/").status_code) == (
        2,
        404,
    )


def test_the_recipe_that_explains_them_all_is_true(command):
    lines = command("recipes", "show", "table").json["text"].splitlines()[2:]
    # A table takes only one of the three ways to several questions.
    text = "\n".join(line.removeprefix("# ") for line in lines if not line.startswith("# each"))
    text = text[: text.index("[conversation]")] + text[text.index("[[questions]]") :]
    assert (
        parse_recipe(text.replace('average = "tasks"', 'average = "weighted"')).tables[0].joins[0].to == "id"
    )


@pytest.mark.parametrize("name", ["raven", "raven on the Hub", "pgm"])
def test_panels_are_drawn_as_the_matrix_and_then_its_choices(command, tmp_path, name):
    command("import", build(tmp_path, LAYOUTS[name].files), "--name", "d")
    sheet = Image.open(io.BytesIO(shown_bytes(Instance.objects.get().image))).convert("L")
    matrix = [sheet.getpixel((120 + 172 * (n % 3), 30 + 172 * (n // 3))) for n in range(9)]
    choices = [sheet.getpixel((30 + 172 * (n % 4), 600 + 208 * (n // 4))) for n in range(8)]
    assert (matrix, choices) == ([*range(0, 80, 10), 255], [*range(80, 160, 10)])


def test_arrays_are_never_unpickled_and_a_broken_file_is_one_row(command, tmp_path, monkeypatch):
    pickled = np.array([{"n": n} for n in range(500)], dtype=object)
    good = {"image": panels(), "target": 1}
    build(tmp_path, {"RAVEN_1_val.npz": good, "RAVEN_2_val.npz": good | {"image": pickled}})
    (tmp_path / "RAVEN_0_val.npz").write_bytes(b"PK")
    monkeypatch.setattr(pickle, "load", None)
    result = command("import", tmp_path, "--name", "d", "--faulty", "skip").json
    assert [(each["file"], "plain arrays" in each["message"]) for each in result["problems"]] == [
        ("RAVEN_0_val.npz", True),
        ("RAVEN_2_val.npz", True),
    ]
    assert stored("source_file", "extra") == [("RAVEN_1_val.npz", {"split": "val"})]


def test_shuffled_options_no_longer_give_the_answer_away(command, tmp_path):
    rows = [{"question": f"Q{n}?", "options": ["right", "b", "c", "d"]} for n in range(40)]
    table = write_rows(tmp_path / "t.jsonl", rows)
    command("import", table, "--name", "d", "--map=answer_text=options.0", "--set=shuffle=true")
    assert set(stored("answer")) == {"right"}
    assert {options.index("right") for options in stored("options")} == {0, 1, 2, 3}


def test_no_turn_of_a_conversation_is_lost_in_silence(command, tmp_path):
    turns = [("human", "A?"), ("gpt", "a"), ("asker", "B?"), ("gpt", "b"), ("human", "C?")]
    table = write_rows(tmp_path / "t.json", [{"conversations": [{"from": r, "value": v} for r, v in turns]}])
    command("import", table, "--name", "d", "--faulty", "keep")
    assert stored("answer", "defect") == [
        ("a", ""),
        ("b", "the question is empty"),
        ("", "the answer is empty"),
    ]


def test_an_ordinary_table_says_what_was_read_and_shows_a_row(command, tmp_path):
    table = make_benchmark(tmp_path, [{"choices": ["x", "y"], "answer": "B", "type": "quiz"}])
    result = command("import", table, "--name", "d", "--dry-run", "--save-recipe", tmp_path / "r.toml").json
    read_as = {"image": "image", "question": "question", "options": "choices", "answer": "answer"}
    assert (result["recipe"], result["read_as"], Dataset.objects.exists()) == (None, read_as, False)
    assert "the options from `choices`" in result["notes"][1]
    assert (result["example"]["options"], result["example"]["answer"]) == (["x", "y"], "y")
    assert parse_recipe((tmp_path / "r.toml").read_text()).tables[0].keys.written_as == "letters"


def test_a_mapping_overrides_a_recipe(command, tmp_path):
    folder = build(tmp_path, LAYOUTS["vsr"].files)
    result = command(
        "import", folder, "--name", "d", "--recipe=vsr", "--map=question=relation", "--map=image="
    ).json
    assert (result["read_as"]["question"], stored("question", "answer", "image")) == (
        "relation",
        [("on", "false", None)],
    )


def test_a_saved_recipe_still_reads_only_the_files_that_were_chosen(command, tmp_path):
    for name in ("a_val", "a_train"):
        make_benchmark(tmp_path, [{}], f"{name}.jsonl")
    command(
        "import", tmp_path, "--name", "d", "--set=files=*_val.jsonl", "--save-recipe", tmp_path / "r.toml"
    )
    command("import", tmp_path, "--name", "e", "--recipe", tmp_path / "r.toml")
    assert stored("source_file") == stored("source_file", dataset="e") == ["a_val.jsonl"]


def test_a_dataset_that_grows_keeps_how_each_file_was_read(command, tmp_path):
    for name, key in {"a": "B", "b": "y"}.items():
        table = write_rows(
            tmp_path / f"{name}.jsonl", [{"question": name, "options": ["x", "y"], "answer": key}]
        )
        command("import", table, "--name", "d")
    recipe = parse_recipe(command("recipes", "show", "--dataset", "d").json["text"])
    assert [recipe.for_file(name)[0].keys.written_as for name in stored("source_file")] == [
        "letters",
        "texts",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("[fields", "not valid TOML"),
        ("[keys]\nwriten_as = 'letters'", "has no 'keys.writen_as'"),
        ("[keys]\nwritten_as = 'roman'", "'letters', 'positions from 0'"),
        ("[fields]\nanser = 'x'", "no field 'anser'"),
        ("[fields]\nanswer = 'says'", "answer is mapped to 'says'"),
        ("[fields]\nquestion = '{question.__class__}'", "which no row holds"),
        ("metric = 'f1'", "'metric' is wrong"),
        ("headline.average = 'median'", "no average 'median'"),
        ("tables = 3", "'tables' is wrong"),
        ("files = ['*.csv']", "match none of the tables"),
        ("[[joins]]\nfiles = 'keys.csv'\non = 'question'", "it looked for keys.csv"),
    ],
)
def test_a_wrong_recipe_names_its_cause(command, tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    finished = command(
        "import", make_benchmark(tmp_path, [{}]), "--name", "d", "--recipe", tmp_path / "r.toml"
    )
    assert (finished.code, cause in finished.err) == (2, True), finished.err


def test_a_recipe_is_never_saved_over_a_table(command, tmp_path):
    table = make_benchmark(tmp_path, [{}])
    assert command("import", table, "--name", "d", "--save-recipe", table).code == 2
    assert json.loads(table.read_text())["answer"] == "3"


def test_the_api_takes_a_recipe_as_text_and_never_as_a_path(organiser, run_jobs, tmp_path):
    make_benchmark(tmp_path, [{"answer": 1}])
    (tmp_path / "r.toml").write_text('keys.values.1 = "yes"')

    def post(recipe):
        file = SimpleUploadedFile("b.zip", zipped(tmp_path))
        return organiser.post("/api/v1/imports/", {"name": "d", "file": file, "recipe": recipe}).status_code

    assert (post(str(tmp_path / "r.toml")), post((tmp_path / "r.toml").read_text())) == (400, 202)
    run_jobs()
    assert stored("answer") == ["yes"]
