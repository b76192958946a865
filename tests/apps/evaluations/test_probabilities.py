import json
import math

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Response
from tests.support.factories import make_instance

pytestmark = pytest.mark.django_db
PETS = ["bird", "cat", "sea lion"]
KEYS = ("train/cat/1.png", "train/bird/2.png", "test/cat/2.png")
FIRST = {"sea lion": 0.7, "cat": 0.2, "bird": 0.1}


def pets(options=PETS, answer="cat"):
    dataset = Dataset.objects.create(name="pets")
    for key in KEYS:
        extra = {"split": key.partition("/")[0]}
        make_instance(dataset, key=key, options=options, answer=answer, extra=extra, images=0)
    return dataset


@pytest.fixture
def load(command, tmp_path):
    def run(content, *options):
        (file := tmp_path / "p.csv").write_text(content, encoding="utf-8")
        return command(
            "predictions", "import", file, "--dataset", "pets", "--name", "m", "--probabilities", *options
        )

    return run


def stored():
    return dict(Response.objects.values_list("instance__key", "probabilities"))


def refusal(result):
    assert result.code == 2 and not Response.objects.exists()
    return result.err


LOGS = ",".join(str(math.log(share)) for share in (0.1, 0.2, 0.7))
LOGITS = ",".join(str(3 + math.log(share)) for share in (0.1, 0.2, 0.7))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("id,bird,cat,sea lion\ntrain/cat/1.png,.1,.2,.7", ()),
        ("File name;Sea_Lion;Cat;Bird;label\r\n1.png;0,7;0,2;0,1;cat\r\n", ()),
        ("path,prob_bird,prob_cat,prob_sea lion\nC:\\data\\train\\cat\\1.png,10,20,70", ()),
        (",p(bird),p(cat),p(sea lion)\n./cat/1.png,10%,20%,70%", ()),
        (",image,A,B,C\n0,1,.1,.2,.7", ()),
        (f"id,bird,cat,sea lion\n1.png,{LOGS}\ncat/2.png,,,", ()),
        (json.dumps({"id": "1.png", "scores": FIRST}), ()),
        (json.dumps({"id": "1.png", "p": [0.1, 0.2, 0.7]}), ("--columns", "p.{index}")),
        ("id,1,2,3\n1.png,.1,.2,.7", ("--columns", "{number}")),
        (f"id,bird,cat,sea lion\n1.png,{LOGITS}", ("--scale", "logits")),
        ("id,bird,cat,sea lion,dog\n1.png,.05,.1,.35,.5", ("--scale", "shares")),
        ("id,bird,cat,sea lion\n1.png,.1,.2,.7\n9.png,1,0,0", ("--ignore-unknown",)),
    ],
)
def test_the_likeliest_option_is_the_answer_however_the_file_is_written(load, content, options):
    pets()
    assert load(content, *options).json["imported"] == 1
    assert stored() == {KEYS[0]: pytest.approx(FIRST)}
    assert list(Response.objects.values_list("answer", "correct")) == [("sea lion", False)]
    assert load(content, *options).json["imported"] == 0


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("id,bird,cat,sea lion\n1.png,-1.5,2,4", "--scale logits"),
        ("id,bird,cat,sea lion\n1.png,.9,.8,.1", "add up to 1.8"),
        ("id,bird,cat,sea lion\n1.png,0,0,0", "add up to 0"),
        ("id,bird,cat,sea lion\n1.png,.1,high,.7", "'high', which is no number"),
        ("id,0,1,2\n1.png,.1,.2,.7", "--columns '{index}' reads 0 as 'bird', 1 as 'cat'"),
        ("id,bird,cat,seal\n1.png,.1,.2,.7", "no column for 'sea lion'"),
        ("id,bird,cat,cat,sea lion\n1.png,.1,.2,0,.7", "two columns are named 'cat'"),
        ("id,bird,cat,sea lion\n2.png,.1,.2,.7", "could be test/cat/2.png or train/bird/2.png"),
        ("id,bird,cat,sea lion\nval/cat/1.png,.1,.2,.7", "no instance with the id or file name"),
        (",bird,cat,sea lion\n1,.1,.2,.7", "--id-column"),
        ("id,file,bird,cat,sea lion\n1,cat/2.png,.1,.2,.7", "two columns name different instances"),
        ("id,bird,cat,sea lion\n1.png,.1,.2,.7\ncat/1.png,1,0,0", "a second, different prediction"),
        ("id,label,bird,cat,sea lion\n1.png,bird,.1,.2,.7", "its right answer is 'bird'"),
        ("id,bird,cat,sea lion\n", "holds no probabilities"),
    ],
)
def test_a_file_with_two_readings_or_none_is_refused_with_the_cause(load, content, said):
    pets()
    assert said in refusal(load(content))


def test_a_split_tells_equal_file_names_apart(load):
    pets()
    load("id,bird,cat,sea lion\n2.png,.1,.2,.7", "--split", "test")
    assert list(stored()) == ["test/cat/2.png"]


def test_probabilities_are_not_taken_for_logits_and_another_run_replaces_nothing(load):
    pets()
    assert "Leave out" in refusal(load("id,bird,cat,sea lion\n1.png,.1,.2,.7", "--scale", "logits"))
    load("id,bird,cat,sea lion\n1.png,.1,.2,.7")
    assert "another prediction" in load("id,bird,cat,sea lion\n1.png,.2,.1,.7").err
    assert stored() == {KEYS[0]: FIRST}


def test_numbered_classes_are_asked_about_only_where_names_and_positions_differ(load):
    dataset, numbers = pets(sorted(map(str, range(11))), "2"), ",".join(map(str, range(11)))
    content = f"id,{numbers}\n1.png,0,0,1{',0' * 8}"
    assert "2 as '10'" in refusal(load(content))
    dataset.instances.update(options=list(map(str, range(11))))
    load(content)
    assert stored() == {KEYS[0]: {"2": 1}}


def test_classes_that_differ_in_case_stay_apart_and_a_rescore_keeps_the_answer(load, command):
    pets(["a", "B", "A"], "A")
    load("id,A,B,a\n1.png,.6,.3,.1", "--columns", "{option}")
    assert command("predictions", "rescore", "pets").json["changed"] == 0
    assert stored() == {KEYS[0]: {"A": 0.6, "B": 0.3, "a": 0.1}} and Response.objects.get().correct


def test_of_hundreds_of_rounded_classes_the_likeliest_and_the_label_are_kept(load):
    classes = [f"class {n}" for n in range(300)]
    pets(classes, "class 299")
    load(f"id,{','.join(classes)}\n1.png,0.6,{'0.001,' * 298}0.001")
    kept = stored()[KEYS[0]]
    assert len(kept) == 11 and kept["class 0"] == pytest.approx(600 * kept["class 299"], rel=1e-4)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("path", ["/api/v1/evaluations/import/", "/evaluations/import/"])
def test_the_api_and_the_admin_take_probabilities(organiser, run_jobs, path):
    dataset, file = pets(), SimpleUploadedFile("p.csv", b"id,0,1,2\n1.png,1,2,7\n")
    given = {"probabilities": "true", "columns": "{index}", "scale": "shares", "name": "m", "epoch": 1}
    organiser.post(path, {"dataset": "pets" if "api" in path else dataset.pk, "file": file, **given})
    run_jobs()
    assert stored() == {KEYS[0]: FIRST}
