"""The product as users get it: built, installed in an environment of its own, and run outside the checkout."""

import json
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import httpx2
import pytest

from tests.support.outside import bare_environment
from tests.support.servers import eventually

pytestmark = pytest.mark.slow
ROOT = Path(__file__).resolve().parents[2]
PACKAGES, BUNDLED = ("pixelproof", "review"), ("templates", "static", "worlds")


def pip(*words):
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", *words, *offline], check=True)


def wheel_of(source, folder):
    pip("wheel", source, "--wheel-dir", folder)
    [wheel] = folder.glob("*.whl")
    return wheel


def assert_holds(wheel, *git_words):
    """Exactly the files that git knows: a data file that is left out would fail only where it is read."""
    listed = subprocess.check_output(
        ["git", *git_words, "-z", "--", *PACKAGES, *BUNDLED], cwd=ROOT, text=True
    )
    expected = {
        name if name.startswith(PACKAGES) else f"pixelproof/_bundled/{name}"
        for name in listed.split("\0")[:-1]
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


def test_the_wheel_from_the_sdist_runs_the_main_job(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "sdist", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    wheel = wheel_of(next(tmp_path.glob("*.tar.gz")), tmp_path / "wheel")
    assert_holds(wheel, "ls-files", "--cached", "--others", "--exclude-standard")

    venv.create(prefix := tmp_path / "venv", symlinks=True)
    # With no source distribution allowed, this passes only if a machine without a compiler can install it.
    wheels_only = [
        "--quiet",
        "--no-compile",
        "--only-binary",
        ":all:",
        "--constraint",
        ROOT / "constraints.txt",
    ]
    install = [sys.executable, "-m", "pip", "--python", prefix / "bin" / "python", "install", *wheels_only]
    subprocess.run([*install, f"{wheel}[s3]"], check=True)
    main_job(prefix / "bin" / "pixelproof", tmp_path / "elsewhere")


def test_a_git_url_gives_the_same_files(tmp_path):
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    assert_holds(wheel_of(f"git+{ROOT.as_uri()}@{head}", tmp_path), "ls-tree", "-r", "--name-only", head)


def main_job(program, folder):
    folder.mkdir()
    outside = {"cwd": folder, "env": bare_environment() | {"HOME": str(folder), "PIXELPROOF_HOME": "data"}}

    def run(*words):
        return json.loads(subprocess.check_output([program, *words, "--json"], **outside))

    assert run("verify", "circles_touch")["passed"]
    made = run("generate", "d", "--world", "circles_touch", "--per-world", "2")["instances"]
    reviewer = run("study", "create", "s", "--dataset", "d", "--reviewers", "A,B")["reviewers"][0]
    with subprocess.Popen(
        [program, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE, **outside
    ) as server:
        try:
            url, own = (
                json.loads(server.stdout.readline())["url"],
                {"Authorization": f"Token {reviewer['token']}"},
            )
            with httpx2.Client(base_url=url, headers=own, trust_env=False, timeout=60) as client:
                for page in (f"/r/{reviewer['token']}/", "/static/pixelproof/review.css", "/admin/login/"):
                    client.get(page).raise_for_status()
                step = client.post("/api/v1/studies/s/next/").json()
                assert client.get(step["image_url"]).content.startswith(b"\x89PNG")
                steps = f"/api/v1/assignments/{step['assignment']}"
                client.post(f"{steps}/answer/", json={"answer": step["options"][0]}).raise_for_status()
                client.post(f"{steps}/verdict/", json={"flags": [], "note": "installed"}).raise_for_status()
                eventually(lambda: client.get("/healthz/jobs").is_success)
        finally:
            server.terminate()
    run("study", "export", "s", "--out", "csv")
    assert ",installed," in (folder / "csv" / "reviews.csv").read_text()
    assert run("export", "d", "--format", "parquet", "--out", "table")["instances"] == made >= 2
