"""Keeps released import paths working after the code has moved, with a DeprecationWarning.

Every process for world code imports this file, so it imports next to nothing itself.
"""

import sys
import warnings
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

# From a module to a module, which then stands for all its names that are not listed; from "module:name" to
# "module:name"; or from "module:Class.member" to the member's new name. Both sides are written in full, and
# the right side is always today's place.
# fmt: off
MOVED = {
    "pixelproof.agents.running.desk": "pixelproof.agents.running.check_server",
    "pixelproof.agents.running.desk:Desk": "pixelproof.agents.running.check_server:CheckServer",
    "pixelproof.agents.running.process:Report": "pixelproof.agents.running.process:ExitReport",
    "pixelproof.agents.running.site:Site.desk": "checks_folder",
    "pixelproof.agents.running.warden": "pixelproof.agents.running.supervisor",
    "pixelproof.agents.tables": "pixelproof.agents.toml_config",
    "pixelproof.agents.tables:Table": "pixelproof.agents.toml_config:TomlTable",
    "pixelproof.apps.campaigns.admin.road": "pixelproof.apps.campaigns.admin.dashboard",
    "pixelproof.apps.campaigns.services.charts": "pixelproof.apps.campaigns.services.reports",
    "pixelproof.apps.campaigns.services.figures": "pixelproof.apps.campaigns.services.reports",
    "pixelproof.apps.campaigns.services.judging": "pixelproof.apps.campaigns.services.episodes",
    "pixelproof.apps.campaigns.services.people": "pixelproof.apps.campaigns.services.human_feedback",
    "pixelproof.apps.campaigns.services.previews": "pixelproof.apps.campaigns.services.briefing",
    "pixelproof.apps.campaigns.services.pulse": "pixelproof.apps.campaigns.services.heartbeat",
    "pixelproof.apps.campaigns.services.pulse:Pulse": "pixelproof.apps.campaigns.services.heartbeat:Heartbeat",
    "pixelproof.apps.campaigns.services.stepping": "pixelproof.apps.campaigns.services.episodes",
    "pixelproof.apps.campaigns.services.studies:Order": "pixelproof.apps.campaigns.services.studies:StudyOrder",
    "pixelproof.apps.campaigns.services.tables": "pixelproof.apps.campaigns.services.reports",
    "pixelproof.apps.campaigns.services.working": "pixelproof.apps.campaigns.services.episodes",
    "pixelproof.apps.catalog.admin.road": "pixelproof.apps.catalog.admin.dashboard",
    "pixelproof.apps.catalog.admin.transfers": "pixelproof.apps.catalog.admin.uploads",
    "pixelproof.apps.catalog.api.transfers": "pixelproof.apps.catalog.api.uploads",
    "pixelproof.apps.catalog.extensions": "pixelproof.apps.console.hooks",
    "pixelproof.apps.catalog.handlers.transfers": "pixelproof.apps.catalog.handlers.uploads",
    "pixelproof.apps.catalog.services.labels:Labels.get": "standing",
    "pixelproof.apps.catalog.services.standings:Standings": "pixelproof.apps.catalog.services.labels:Labels",
    "pixelproof.apps.catalog.services.transfer_jobs": "pixelproof.apps.catalog.services.upload_jobs",
    "pixelproof.apps.catalog.services.transfers": "pixelproof.apps.catalog.services.uploads",
    "pixelproof.apps.catalog.transfer_urls": "pixelproof.apps.catalog.upload_urls",
    "pixelproof.apps.console.road": "pixelproof.apps.console.dashboard",
    "pixelproof.apps.console.road:Road": "pixelproof.apps.console.dashboard:Dashboard",
    "pixelproof.apps.console.road:adds_to": "pixelproof.apps.console.hooks:adds_to",
    "pixelproof.apps.console.road:counted": "pixelproof.markup:counted",
    "pixelproof.apps.console.road:road_for": "pixelproof.apps.console.dashboard:dashboard_for",
    "pixelproof.apps.console.turns": "pixelproof.apps.console.locks",
    "pixelproof.apps.console.turns:turn": "pixelproof.apps.console.locks:named_lock",
    "pixelproof.apps.evaluations.admin.road": "pixelproof.apps.evaluations.admin.dashboard",
    "pixelproof.apps.evaluations.services.accuracy": "pixelproof.apps.evaluations.services.report",
    "pixelproof.apps.evaluations.services.accuracy:Row": "pixelproof.apps.evaluations.services.report:AccuracyRow",
    "pixelproof.apps.evaluations.services.charts": "pixelproof.apps.evaluations.services.report_files",
    "pixelproof.apps.evaluations.services.fixed": "pixelproof.apps.evaluations.services.worlds",
    "pixelproof.apps.evaluations.services.hard_worlds": "pixelproof.apps.evaluations.services.hardness",
    "pixelproof.apps.evaluations.services.humans": "pixelproof.apps.console.hooks",
    "pixelproof.apps.evaluations.services.marks": "pixelproof.apps.evaluations.services.instance_arrays",
    "pixelproof.apps.evaluations.services.marks:Marks": "pixelproof.apps.evaluations.services.instance_arrays:Scores",
    "pixelproof.apps.evaluations.services.marks:marks_of": "pixelproof.apps.evaluations.services.instance_arrays:scores_of",
    "pixelproof.apps.evaluations.services.queueing:Order": "pixelproof.apps.evaluations.services.queueing:EvaluationOrder",
    "pixelproof.apps.evaluations.services.report:Report": "pixelproof.apps.evaluations.services.report:ModelReport",
    "pixelproof.apps.evaluations.services.sheet": "pixelproof.apps.evaluations.services.instance_arrays",
    "pixelproof.apps.evaluations.services.sheet:Sheet": "pixelproof.apps.evaluations.services.instance_arrays:InstanceArrays",
    "pixelproof.apps.evaluations.services.tally": "pixelproof.apps.evaluations.services.results",
    "pixelproof.apps.finetunes.road": "pixelproof.apps.finetunes.dashboard",
    "pixelproof.apps.finetunes.services.report:Report": "pixelproof.apps.finetunes.services.report:TransferReport",
    "pixelproof.apps.jobs.road": "pixelproof.apps.jobs.dashboard",
    "pixelproof.apps.releases.road": "pixelproof.apps.releases.dashboard",
    "pixelproof.apps.releases.services.restyling:Order": "pixelproof.apps.releases.services.restyling:RestyleOrder",
    "pixelproof.engine.sandbox.slate": "pixelproof.engine.sandbox.shared_memory",
    "pixelproof.engine.sandbox.slate:Slate": "pixelproof.engine.sandbox.shared_memory:SharedMemory",
    "pixelproof.formats.reading.layouts:Table": "pixelproof.formats.reading.layouts:SourceTable",
    "pixelproof.formats.reading.ledger": "pixelproof.formats.reading.deduplication",
    "pixelproof.formats.reading.ledger:Ledger": "pixelproof.formats.reading.deduplication:Deduplicator",
    "pixelproof.stats.anls": "pixelproof.answers.metrics",
    "pixelproof.vlm.styles:read_prompts": "pixelproof.formats.style_prompts:read_prompts",
    "review.admin.road": "review.admin.dashboard",
    "review.human_accuracy": "review.hooks",
    "review.reports.ledger": "review.reports.review_arrays",
    "review.reports.ledger:Ledger": "review.reports.review_arrays:ReviewArrays",
    "review.reports.report:Report": "review.reports.report:StudyReport",
    "review.write_up.markup": "pixelproof.markup",
    "review.write_up.markup:Table": "pixelproof.markup:PrintedTable",
}
# fmt: on
_MODULES = {old.partition(":")[0] for old in MOVED}


def _warn(old: str, new: str) -> None:
    warnings.warn(f"{old} is now {new}.".replace(":", "."), DeprecationWarning, stacklevel=3)


class _RenamedMember:
    def __init__(self, old: str) -> None:
        self._old = old

    def __get__(self, instance: object, owner: type) -> object:
        _warn(self._old, MOVED[self._old])
        return getattr(owner if instance is None else instance, MOVED[self._old])


def _add_old_names(module: ModuleType) -> None:
    here = module.__name__

    def old_name(name: str) -> object:
        if new := MOVED.get(f"{here}:{name}"):
            place, _, new_name = new.partition(":")
        elif here in MOVED and name == "__all__":
            listed = [old.partition(":")[2] for old in MOVED if old.startswith(f"{here}:")]
            return [each for each in (*vars(import_module(MOVED[here])), *listed) if each[0] != "_"]
        elif here in MOVED and not name.startswith("__"):
            place, new_name = MOVED[here], name
        else:
            raise AttributeError(f"module {here!r} has no attribute {name!r}")
        found = getattr(import_module(place), new_name)
        _warn(f"{here}:{name}", f"{place}:{new_name}")
        return found

    vars(module)["__getattr__"] = old_name
    for old in MOVED:
        place, _, path = old.partition(":")
        if place == here and "." in path:
            owner, member = path.split(".")
            setattr(getattr(module, owner), member, _RenamedMember(old))


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _add_old_names(module)


class _Finder:
    """Adds old names to a module that still exists, and stands in for one that does not."""

    def find_spec(self, name: str, path: list[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in _MODULES:
            return None
        if (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
            return spec
        return ModuleSpec(name, self, is_package=any(old.startswith(f"{name}.") for old in MOVED))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in MOVED:
            _warn(module.__name__, MOVED[module.__name__])
        _add_old_names(module)


sys.meta_path.insert(0, _Finder())  # type: ignore[arg-type]
