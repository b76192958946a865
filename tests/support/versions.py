"""A benchmark whose authors keep changing it."""

import json

from pixelproof.apps.catalog.models import Dataset
from tests.support.auditing import work
from tests.support.factories import png
from tests.support.importing import write_rows
from tests.support.reviewing import cast, open_study

COUNTS = ("unchanged", "rekeyed", "changed", "added", "removed")


class Source:
    """Each row is named, and has an image of that name unless it names another. The name is its id by default."""

    def __init__(self, command, folder, *, has_ids=True):
        self.command, self.folder, self.has_ids, self.written = command, folder, has_ids, 0

    def write(self, rows, name="quiz.jsonl"):
        self.written += 1
        (self.folder / "images").mkdir(exist_ok=True, parents=True)
        lines = []
        for key, said in rows.items():
            image = self.folder / "images" / f"{said.get('image', key)}.png"
            if not image.exists():
                image.write_bytes(png())
            usual = {"question": "Is the shape round?", "options": ["yes", "no", "partly"], "answer": "yes"}
            lines.append({"id": key} | usual | said | {"image": f"images/{image.name}"})
            if not self.has_ids:
                del lines[-1]["id"]
        return write_rows(self.folder / name, lines)

    def first(self, rows, *options):
        finished = self.command("import", self.write(rows), "--name", "d", *options)
        assert finished.code == 0, finished.err
        return Dataset.objects.get(name="d")

    def update(self, rows, *options, name="quiz.jsonl"):
        finished = self.command("import", self.write(rows, name), "--name", "d", "--update", *options)
        assert finished.code == 0, finished.err
        return finished.json

    def exported(self):
        """By id, the rows of an export with final labels."""
        self.written += 1
        out = self.folder.parent / f"export-{self.written}"
        assert self.command("export", "d", "--format", "jsonl", "--out", out).code == 0
        rows = map(json.loads, next(out.glob("manifest.jsonl")).read_text().splitlines())
        return {row["id"]: row for row in rows}

    def unreviewed(self):
        """The ids that a study of what is unreviewed would hold."""
        self.written += 1
        slug = f"again-{self.written}"
        finished = self.command(
            "study", "create", slug, "--dataset", "d", "--unreviewed", *["--reviewer", "A", "--reviewer", "B"]
        )
        if finished.code:
            assert "is left to review" in finished.err
            return set()
        return set(
            Dataset.objects.get(name="d")
            .instances.filter(items__study__slug=slug)
            .values_list("key", flat=True)
        )


def counts(report):
    return tuple(report[name] for name in COUNTS)


def reviewed(dataset, sees=lambda instance: instance.answer, slug="s", **settings):
    study = open_study(slug=slug, dataset=dataset, **settings)
    for reviewer in cast(study):
        work(reviewer, sees)
    return study
