"""The store on S3. It needs the extra `s3`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError, IncompleteReadError
from botocore.exceptions import ConnectionError as Unreachable
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage

from pixelproof.infrastructure.scratch import scratch_folder
from pixelproof.infrastructure.storage import Store


@contextmanager
def _as_os_error() -> Iterator[None]:
    """So that callers need not know which kind of store they have."""
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError, RetriesExceededError) as error:
        raise _kind_of(error)(f"S3: {error}") from error


def _kind_of(error: Any) -> type[OSError]:
    """A ConnectionError may pass, so a job waits it out."""
    if not isinstance(error, ClientError):
        lost = (Unreachable, HTTPClientError, IncompleteReadError, RetriesExceededError)
        return ConnectionError if isinstance(error, lost) else OSError
    if error.response["Error"]["Code"] in ("404", "NoSuchKey"):
        return FileNotFoundError
    return ConnectionError if error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500 else OSError


class S3Store(Store, S3Storage):
    def __init__(self, **options: Any) -> None:
        config = Config(
            # boto's own limits would hold a reviewer's request for minutes.
            connect_timeout=5,
            read_timeout=30,
            retries={"mode": "standard"},
            max_pool_connections=32,
            # By default boto sends a checksum as a trailer, which some S3-compatible stores refuse or store as data.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        # Without a size, django-storages keeps every opened file in memory whole.
        super().__init__(client_config=config, max_memory_size=8_000_000, **options)

    @cached_property
    def _client(self) -> Any:
        """One for all threads, which a client allows: making one takes as long as many requests."""
        return self.connection.meta.client

    @_as_os_error()
    def add(self, name: str, data: bytes) -> bool:
        if missing := not self.exists(name):
            self._client.put_object(**self._address(name), Body=data)
        return missing

    @_as_os_error()
    def read(self, name: str) -> bytes:
        data: bytes = self._client.get_object(**self._address(name))["Body"].read()
        return data

    def walk(self, folder: str = "") -> Iterator[tuple[str, float]]:
        root = f"{self.location}/".lstrip("/")
        prefix = root + f"{folder.rstrip('/')}/".lstrip("/")
        with _as_os_error():
            listing = self._client.get_paginator("list_objects_v2")
            for page in listing.paginate(Bucket=self.bucket_name, Prefix=prefix):
                for entry in page.get("Contents", ()):
                    if not entry["Key"].endswith("/"):  # some servers list folders
                        yield entry["Key"].removeprefix(root), entry["LastModified"].timestamp()

    @contextmanager
    def local_copy(self, name: str) -> Iterator[Path]:
        with scratch_folder() as folder:
            path = folder / PurePosixPath(name).name
            with _as_os_error(), path.open("wb") as file:
                self._client.download_fileobj(**self._address(name), Fileobj=file)
            yield path

    @_as_os_error()
    def exists(self, name: str) -> bool:
        return bool(super().exists(name))

    @_as_os_error()
    def delete(self, name: str) -> None:
        super().delete(name)

    @_as_os_error()
    def _open(self, name: str, mode: str = "rb") -> Any:
        opened = super()._open(name, mode)
        return opened.open()  # downloads it now, so that a failure is raised here

    @_as_os_error()
    def _save(self, name: str, content: Any) -> str:
        return str(super()._save(name, content))

    def _address(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": self._normalize_name(name)}
