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
from pixelproof.stats.intervals import Estimate
from review.models import Study
from review.reports.charts import report_charts
from review.reports.report import StudyReport
from review.services.log import record_look
from review.write_up.methods import methods
from review.write_up.precision import checked_points, need
from review.write_up.tables import tables
from review.write_up.validity import STAGES, Validity

_PREAMBLE = "% Needs \\usepackage[T1]{fontenc} and \\usepackage{booktabs}.\n\n"


def _paper(text: str) -> str:
    """A whole document around the methods and the tables.

    pdfLaTeX stops at a character that it has no glyph for, so each in `text` is given its code point instead.
    """
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{booktabs,iftex}",
        r"\ifPDFTeX",
        r"  \usepackage[T1]{fontenc}",
        *(
            rf"  \ifcsname u8:\detokenize{{{each}}}\endcsname\else"
            rf"\DeclareUnicodeCharacter{{{ord(each):04X}}}{{[U+{ord(each):04X}]}}\fi"
            for each in sorted(set(text))
            if ord(each) > 0xA0
        ),
        r"\fi",
        r"\begin{document}",
        r"\section*{Methods}",
        r"\input{methods}",
        r"\input{tables}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


class WriteUp:
    """Making one is a look at the results, and is logged as such."""

    def __init__(self, study: Study, *, actor: str, names: bool, points: str | float) -> None:
        wanted = checked_points(points)
        record_look(study=study, actor=actor, what="the write-up")
        self.report = StudyReport(study, pseudonyms=not names)
        self.validity = Validity(self.report)
        self.need = need(self.validity, wanted)
        self.methods = methods(self.report, self.validity)
        self.filename = f"{study.slug}-write-up.zip"

    @cached_property
    def tables(self) -> list[markup.PrintedTable]:
        return tables(self.report, self.validity)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The valid share by stage. Chosen instances estimate nothing, so their share has no interval."""
        found = {stage: each.clustered.estimate for stage, each in self.validity.shares.items()}
        if self.validity.study.is_random_sample:
            return found
        return {stage: Estimate(each.value, None, None, n=each.n) for stage, each in found.items()}

    @cached_property
    def charts(self) -> dict[str, SafeString]:
        bars = [Bar(STAGES[stage], each.value, each.low, each.high) for stage, each in self.estimates.items()]
        random = self.validity.study.is_random_sample
        title = "Valid share, with 95% intervals" if random else "Valid share of the chosen instances"
        share = {"valid-share": bar_chart(title, bars, number="{:.1%}")}
        return share | report_charts(self.report) if bars else {}

    def as_json(self) -> dict[str, Any]:
        validity, random = self.validity, self.validity.study.is_random_sample
        shares = {
            stage: {
                **{name: getattr(self.estimates[stage], name) for name in ("value", "low", "high")},
                "unclustered": [share.unclustered.estimate.low, share.unclustered.estimate.high]
                if random
                else None,
                "whole_dataset": share.bounds if random else None,
                "worlds": share.clusters,
                "covered": share.covered if random else None,
            }
            for stage, share in validity.shares.items()
        }
        return {
            "study": validity.study.slug,
            "instances": self.report.total.instances,
            "random_sample": random,
            "valid_share": dict.fromkeys(STAGES) | shares,
            "strata": list(map(asdict, validity.strata)),
            "cases_waiting": sum(case.waiting for case in validity.queue),
            "hunt": self.report.hunt and self.report.hunt.as_json(),
            "precision": asdict(self.need) if self.need else None,
            "methods": self.methods,
        }

    def as_zip(self) -> bytes:
        files = {
            "methods.tex": markup.latex_text(self.methods) + "\n",
            "paper.tex": _paper(self.methods + "".join(map(markup.latex_table, self.tables))),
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
