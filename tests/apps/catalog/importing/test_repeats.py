import pytest

from tests.support.importing import make_benchmark, problems, stored

FIRST = "images/shapes.jsonl-0.png"


@pytest.mark.parametrize("ids", [{}, {"id": 7}])
def test_repeated_rows_are_kept_and_reported_and_never_added_again(command, tmp_path, ids):
    table = make_benchmark(tmp_path, [ids, ids | {"image": FIRST}, ids | {"image": FIRST, "answer": "4"}])
    first = command("import", table, "--name", "d")
    assert (first.code, stored("answer")) == (0, ["3", "3", "4"])
    assert stored("key") == (["7", "7~2", "7~3"] if ids else ["shapes-1", "shapes-2", "shapes-3"])
    assert (2, "it repeats row 1; kept") in problems(first)
    assert any(
        row == 3 and "answers conflict: '4' here and '3' there" in text for row, text in problems(first)
    )

    again = command("import", table, "--name", "d").json
    assert (again["imported"], again["already_there"], len(stored("key"))) == (0, 3, 3)


def test_a_file_that_has_grown_adds_its_new_rows_wherever_they_stand(command, tmp_path):
    table = make_benchmark(tmp_path, [{}])
    command("import", table, "--name", "d")
    table.write_text(table.read_text().replace("How many?", "How few?") + "\n" + table.read_text())
    assert command("import", table, "--name", "d").json["imported"] == 1
    assert stored("key", "question") == [("shapes-1", "How many?"), ("shapes-2", "How few?")]


def test_an_id_that_now_has_another_answer_is_refused(command, tmp_path):
    table = make_benchmark(tmp_path, [{"id": "a"}])
    command("import", table, "--name", "d")
    table.write_text(table.read_text().replace('"3"', '"4"'))
    finished = command("import", table, "--name", "d")
    assert (finished.code, stored("answer")) == (2, ["3"])
    assert "the dataset has the id 'a' with another" in finished.err


def test_a_conflict_with_the_dataset_names_its_instance(command, tmp_path):
    table = make_benchmark(tmp_path, [{}])
    command("import", table, "--name", "d")
    table.write_text(table.read_text().replace('"3"', '"4"'))
    [(_, message)] = problems(command("import", table, "--name", "d", "--append"))
    assert "instance 'shapes-1', but their answers conflict" in message
