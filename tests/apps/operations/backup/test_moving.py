"""From SQLite and a folder to PostgreSQL and S3, and back, with real commands."""

import json
import os

import httpx2
import pytest

from tests.stored import kept
from tests.support import services
from tests.support.outside import BUCKET, s3_server
from tests.support.servers import run, running

pytestmark = pytest.mark.slow


def test_sqlite_to_postgresql_and_back_gives_the_same_files_links_and_rows(tmp_path):
    def installation(name, **more):
        return {"PATH": os.environ["PATH"], "PIXELPROOF_HOME": str(tmp_path / name), **more}

    def exported(env, name):
        run(env, "study", "export", "study", "--activity", "--out", tmp_path / name / "study")
        run(env, "predictions", "report", "imported", "--out", tmp_path / name / "models")
        return kept.files(tmp_path / name)

    laptop = installation("laptop")
    kept.unpack(kept.RELEASES[-1], tmp_path / "laptop")
    files = exported(laptop, "before")
    run(laptop, "backup", tmp_path / "out.tar.zst")
    rows = kept.tables(tmp_path / "laptop")

    with services.postgres(timezone="Asia/Kolkata") as database, s3_server(tmp_path / "s3") as aws:
        # As most servers do, it sorts text by a language's rules, where SQLite goes by code point.
        url = database.new_database("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'")
        server = installation("server", DATABASE_URL=url, PIXELPROOF_STORE=f"s3://{BUCKET}/lab", **aws)
        run(server, "restore", tmp_path / "out.tar.zst")
        run(server, "backup", tmp_path / "back.tar.zst")
        assert exported(server, "after") == files

        token = next(row["token"] for row in rows["review_reviewer"] if row["name"] == "B")
        with (
            running(server, "serve", "--no-worker", "--port=0", "--processes=1") as (_, ready),
            httpx2.Client(
                base_url=ready["url"], headers={"Authorization": f"Token {token}"}, trust_env=False
            ) as reviewer,
        ):
            assert reviewer.get(f"/r/{token}/").status_code == 200
            asked = reviewer.post("/api/v1/studies/targeted/next/").json()  # a new row, so a new id
            assert reviewer.get(asked["image_url"]).content.startswith(b"\x89PNG")
            step = f"/api/v1/assignments/{asked['assignment']}"
            assert reviewer.post(f"{step}/answer/", json={"answer": "left"}).status_code == 200
            assert reviewer.post(f"{step}/verdict/", json={"flags": []}).status_code == 200

    run(installation("again"), "restore", tmp_path / "back.tar.zst")
    assert kept.lost(comparable(rows), comparable(kept.tables(tmp_path / "again"))) == []
    for folder in ("files/images", "files/releases"):
        assert kept.files(tmp_path / "again" / folder) == kept.files(tmp_path / "laptop" / folder) != {}


def comparable(tables):
    """PostgreSQL keeps a JSON object's keys in an order of its own."""

    def value(cell):
        try:
            return json.loads(cell) if cell[0] in "[{" else cell
        except (TypeError, IndexError, ValueError):
            return cell

    return {
        name: [{column: value(cell) for column, cell in row.items()} for row in rows]
        for name, rows in tables.items()
        if not name.startswith(kept.NOT_IN_A_BACKUP)
    }
