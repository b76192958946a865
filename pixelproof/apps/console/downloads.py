"""Replies that a browser saves as files."""

from collections.abc import Iterable, Sequence

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from pixelproof.formats.spreadsheet import csv_chunks


def _headers(filename: str) -> dict[str, str]:
    return {
        "Content-Disposition": content_disposition_header(True, filename) or "attachment",
        "Cache-Control": "no-store",
    }


def csv_download(filename: str, rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    """Streams the rows, of which the first is the header."""
    return streamed_download(filename, csv_chunks(rows), "text/csv; charset=utf-8")


def streamed_download(
    filename: str, pieces: Iterable[str | bytes], content_type: str
) -> StreamingHttpResponse:
    return StreamingHttpResponse(pieces, content_type=content_type, headers=_headers(filename))


def download(filename: str, content: str | bytes, content_type: str) -> HttpResponse:
    return HttpResponse(content, content_type=content_type, headers=_headers(filename))
