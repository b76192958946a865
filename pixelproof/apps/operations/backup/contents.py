"""What a backup holds, in the terms that people check it by."""

from dataclasses import dataclass

from pixelproof.apps.operations.backup.archive import Manifest


@dataclass(frozen=True)
class Contents:
    created_at: str
    version: str
    studies: int
    verdicts: int
    instances: int
    rows: int
    files: int
    warnings: list[str]

    @classmethod
    def of(cls, manifest: Manifest, *, files: int, missing: int) -> "Contents":
        rows = manifest.rows
        return cls(
            created_at=manifest.created_at,
            version=manifest.version,
            studies=rows.get("review_study", 0),
            verdicts=rows.get("review_verdict", 0),
            instances=rows.get("catalog_instance", 0),
            rows=sum(rows.values()),
            files=files,
            warnings=[f"It is incomplete. Files that it lacks: {missing:,}."] if missing > 0 else [],
        )

    def __str__(self) -> str:
        counts = f"Studies: {self.studies:,}. Verdicts: {self.verdicts:,}. Instances: {self.instances:,}."
        whole = f"In all, {self.rows:,} rows and {self.files:,} files, as of {self.created_at}."
        return "\n".join([counts, whole, *(f"Warning: {warning}" for warning in self.warnings)])
