"""The whole write-up, as a page, the command and the API give it."""

import io
import json
import zipfile
from dataclasses import asdict
from functools import cached_property
from typing import Any

from django.utils.safestring import SafeString

from pixelproof import markup
from pixelproof.apps.console.charts import Bar, bar_chart
from review.models import Study
from review.reports.charts import report_charts
from review.reports.report import StudyReport
from review.services.log import record_look
from review.write_up.methods import methods
from review.write_up.precision import DEFAULT_POINTS, checked_points, need
from review.write_up.tables import tables
from review.write_up.validity import STAGES, Validity

_PREAMBLE = "% Needs \\usepackage[T1]{fontenc} and \\usepackage{booktabs}.\n\n"


class WriteUp:
    """Making one is a look at the results, and is logged as such."""

    def __init__(
        self, study: Study, *, actor: str, pseudonyms: bool = False, points: str | float = DEFAULT_POINTS
    ) -> None:
        wanted = checked_points(points)
        record_look(study=study, actor=actor, what="the write-up")
        self.report = StudyReport(study, pseudonyms=pseudonyms)
        self.validity = Validity(self.report)
        self.need = need(self.validity, wanted)
        self.methods = methods(self.report, self.validity)
        self.filename = f"{study.slug}-write-up.zip"

    @cached_property
    def tables(self) -> list[markup.PrintedTable]:
        return tables(self.report, self.validity)

    @cached_property
    def charts(self) -> dict[str, SafeString]:
        estimates = {STAGES[stage]: each.clustered.estimate for stage, each in self.validity.shares.items()}
        bars = [Bar(label, each.value, each.low, each.high) for label, each in estimates.items()]
        share = {"valid-share": bar_chart("Valid share, with 95% intervals", bars, number="{:.1%}")}
        return share | report_charts(self.report) if bars else {}

    def as_json(self) -> dict[str, Any]:
        validity = self.validity
        shares = {
            stage: {
                **{name: getattr(share.clustered.estimate, name) for name in ("value", "low", "high")},
                "unclustered": [share.unclustered.estimate.low, share.unclustered.estimate.high],
                "whole_dataset": share.bounds,
                "worlds": share.clusters,
                "covered": share.covered,
            }
            for stage, share in validity.shares.items()
        }
        return {
            "study": validity.study.slug,
            "instances": self.report.total.instances,
            "valid_share": dict.fromkeys(STAGES) | shares,
            "strata": list(map(asdict, validity.strata)),
            "cases_waiting": sum(case.waiting for case in validity.queue),
            "precision": asdict(self.need) if self.need else None,
            "methods": self.methods,
        }

    def as_zip(self) -> bytes:
        files = {
            "methods.tex": markup.latex_text(self.methods) + "\n",
            "methods.md": markup.markdown_text(self.methods) + "\n",
            "tables.tex": _PREAMBLE + "\n".join(map(markup.latex_table, self.tables)),
            "tables.md": "\n".join(map(markup.markdown_table, self.tables)),
            **{f"charts/{name}.svg": chart for name, chart in self.charts.items()},
            "figures.json": json.dumps(self.as_json(), indent=2, allow_nan=False) + "\n",
        }
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return buffer.getvalue()
