from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.releases.services.releasing import freeze, unpack
from pixelproof.formats.release.edition import Edition, Freeze
from pixelproof.infrastructure.moments import afterwards, one_moment
from tests.support.factories import make_dataset
from tests.support.releasing import lines, released
from tests.support.rulings import rule_instance


def elsewhere(write):
    """On another connection. It fails if it has to wait."""

    def run():
        try:
            write()
        finally:
            connection.close()

    ThreadPoolExecutor().submit(run).result(timeout=10)


def test_a_moment_neither_sees_writers_nor_holds_them_up(transactional_db):
    with one_moment():
        assert Dataset.objects.count() == 0
        elsewhere(lambda: Dataset.objects.create(name="theirs"))
        with one_moment():
            afterwards(lambda: Dataset.objects.create(name="ours"))
        assert Dataset.objects.count() == 0
    assert Dataset.objects.count() == 2


def test_a_write_inside_a_moment_always_fails(db):
    with pytest.raises(RuntimeError, match="can only be read"), one_moment():
        Dataset.objects.create(name="d")


def test_a_ruling_during_a_release_is_in_none_of_its_files(transactional_db, tmp_path):
    dataset = make_dataset("d", 3)
    waiting = [dataset.instances.first()]

    def progress(done, total):
        if done == 3 and waiting:
            elsewhere(lambda: rule_instance(instance=waiting.pop(), ruling="invalid", actor="a"))

    done = freeze(Freeze(dataset=dataset.name, edition=Edition(version="1")), actor="a", progress=progress)
    unpack(release=done.release, out=tmp_path)
    assert not waiting and len(released(tmp_path)) == 3 and lines(tmp_path / "exclusions.jsonl") == []
    assert len((tmp_path / "errata.csv").read_text().splitlines()) == 1
