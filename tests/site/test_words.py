"""An imported task is never called a world."""

import re
from html import unescape

import pytest

from pixelproof.apps.catalog.models import Dataset
from review.models import Study
from tests.site.visiting import logged_in, real_paths, visit
from tests.support.factories import make_dataset

OF_THE_IMPORTED = r"/(studies/<|datasets/<|adjudication/datasets/|evaluations/compare/)"


def mentions(text):
    return re.findall(r"(?i).{0,40}(?<![\w/-])worlds?(?![\w/-]).{0,40}", text)


def test_no_page_of_an_imported_dataset_speaks_of_worlds(filled):
    client, dataset = logged_in("organiser"), Dataset.objects.get(name="imported")
    paths = [path for route, path in real_paths().items() if re.match(OF_THE_IMPORTED, route)]
    paths += [dataset.get_absolute_url(), f"/admin/evaluations/datasetreport/{dataset.pk}/change/"]
    found = {}
    for path in paths:
        body = visit(client, "get", path).body.decode(errors="replace")
        if content := body.partition('<div id="content"')[2]:
            found[path] = mentions(unescape(re.sub(r"<[^>]*>", " ", content)))
    assert len(found) > 15
    assert {path: said for path, said in found.items() if said} == {}


@pytest.mark.django_db
@pytest.mark.parametrize("word", ["task", "world"])
def test_options_take_either_word(command, word):
    task = make_dataset().instances.first().task
    people = ("--dataset", "sample", "--reviewers", "A,B")
    assert command("study", "create", "even", *people, "--stratify-by", word).code == 0
    assert command("study", "create", "hunt", *people, "--budget", 4, "--hunt", f"{word}s").code == 0
    assert Study.objects.get(slug="even").stratify_by == Study.Stratum.WORLD
    assert Study.objects.get(slug="hunt").hunt == Study.Hunt.WORLDS
    assert command("adjudicate", word, "sample", task, "invalid").json["ruling"] == "rejected"
