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
from review.reports.account import Account
from review.reports.charts import report_charts
from review.reports.report import StudyReport
from review.services.log import record_look
from review.write_up.methods import methods
from review.write_up.tables import tables
from review.write_up.valid_share import STAGES, ValidShare, checked_points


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
    """Making one is a look at the results, and is logged as such. Make and use it within `one_moment`."""

    def __init__(self, study: Study, *, actor: str, names: bool, points: str | float) -> None:
        wanted = checked_points(points)
        record_look(study=study, actor=actor, what="the write-up")
        self.account = Account(study, pseudonyms=not names)
        self.report = StudyReport(self.account)
        self.share = ValidShare(self.report)
        self.need = self.share.need(wanted)
        self.methods = methods(self.report, self.share)
        self.filename = f"{study.slug}-write-up.zip"

    @cached_property
    def tables(self) -> list[markup.PrintedTable]:
        return tables(self.report, self.share)

    @property
    def estimates(self) -> dict[str, Estimate]:
        """The valid share, by the title of its stage."""
        return {STAGES[stage]: each.estimate for stage, each in self.share.stages.items()}

    @cached_property
    def charts(self) -> dict[str, SafeString]:
        bars = [Bar(stage, each.value, each.low, each.high) for stage, each in self.estimates.items()]
        random = self.account.study.is_random_sample
        title = "Valid share, with 95% intervals" if random else "Valid share of the chosen instances"
        share = {"valid-share": bar_chart(title, bars, number="{:.1%}")}
        return share | report_charts(self.report) if bars else {}

    def as_json(self) -> dict[str, Any]:
        account, random = self.account, self.account.study.is_random_sample
        shares = {
            stage: {
                **{name: getattr(each.estimate, name) for name in ("value", "low", "high")},
                "unclustered": [each.unclustered.low, each.unclustered.high] if random else None,
                "whole_dataset": [each.whole_dataset.low, each.whole_dataset.high] if random else None,
                "worlds": self.share.sampled[stage].clusters,
                "covered": self.share.sampled[stage].covered if random else None,
            }
            for stage, each in self.share.stages.items()
        }
        return {
            "study": account.study.slug,
            "instances": self.report.total.instances,
            "random_sample": random,
            "valid_share": dict.fromkeys(STAGES) | shares,
            "strata": list(map(vars, self.share.strata)),
            "cases_waiting": account.rulings.waiting,
            "hunt": account.hunt and account.hunt.as_json(),
            "precision": asdict(self.need) if self.need else None,
            "methods": self.methods,
        }

    def as_zip(self) -> bytes:
        files = {
            "methods.tex": markup.latex_text(self.methods) + "\n",
            "paper.tex": _paper(self.methods + "".join(map(markup.latex_table, self.tables))),
            "methods.md": markup.markdown_text(self.methods) + "\n",
            "tables.tex": markup.LATEX_NEEDS + "\n".join(map(markup.latex_table, self.tables)),
            "tables.md": "\n".join(map(markup.markdown_table, self.tables)),
            **{f"charts/{name}.svg": chart for name, chart in self.charts.items()},
            "figures.json": json.dumps(self.as_json(), indent=2, allow_nan=False) + "\n",
        }
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return buffer.getvalue()
