import time

import pytest
from django.core.files.base import ContentFile

from pixelproof.infrastructure.s3 import S3Store
from pixelproof.infrastructure.storage import AtomicFileStorage
from tests.support.outside import BUCKET, s3_server, use_only


def keeps_the_contract(store):
    assert list(store.walk()) == []
    assert store.add("images/ab/one", b"1") and not store.add("images/ab/one", b"2")
    assert store.read("images/ab/one") == b"1"

    large = bytes(range(256)) * 40_000  # S3 takes it in several parts
    name = "transfers/a/ünï code.part"
    for content in (b"replaced", large):
        assert store.save(name, ContentFile(content)) == name
    store.add("transfers/ab/other", b"")
    with store.local_copy(name) as path, store.open(name) as file:
        assert path.name == "ünï code.part" and path.read_bytes() == file.read() == large

    assert {found for found, _ in store.walk()} == {"images/ab/one", name, "transfers/ab/other"}
    assert list(store.walk("transfers/a")) == [(name, pytest.approx(time.time(), abs=600))]
    store.delete_folder("transfers/a")
    assert [found for found, _ in store.walk("transfers")] == ["transfers/ab/other"]

    for read in (store.read, store.open, lambda absent: store.local_copy(absent).__enter__()):
        with pytest.raises(FileNotFoundError):
            read(name)


def test_a_folder_keeps_the_contract(tmp_path):
    keeps_the_contract(AtomicFileStorage(location=tmp_path / "store"))


def test_a_file_that_is_being_written_is_not_listed(tmp_path):
    store, seen = AtomicFileStorage(location=tmp_path), []

    class Slow(ContentFile):
        def chunks(self):
            yield b"half"
            seen.append((len(list(tmp_path.iterdir())), list(store.walk())))

    store.save("file", Slow(b""))
    assert seen == [(1, [])]


@pytest.mark.slow
def test_s3_keeps_the_contract_and_tells_a_refusal_from_an_outage(tmp_path, monkeypatch):
    with s3_server(tmp_path / "s3") as aws:
        use_only(aws, monkeypatch)
        keeps_the_contract(S3Store(bucket_name=BUCKET, location="under/a prefix"))
        assert S3Store(bucket_name=BUCKET).read("under/a prefix/images/ab/one") == b"1"
        with pytest.raises(OSError, match="SignatureDoesNotMatch") as refused:
            S3Store(bucket_name=BUCKET, secret_key="mistyped").read("file")
        assert type(refused.value) is OSError

    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    gone = S3Store(bucket_name=BUCKET)
    for use in (
        gone.read,
        gone.exists,
        gone.open,
        gone.delete,
        lambda name: gone.save(name, ContentFile(b"")),
    ):
        with pytest.raises(ConnectionError):
            use("file")
