"""The one pass over a world's scenes that most checks draw on."""

from collections.abc import Sequence

from pixelproof.engine.checks.figures import Figures
from pixelproof.engine.checks.outcome import KEPT_FAILURES, Check, Seen, failed
from pixelproof.engine.checks.shortcut import features
from pixelproof.engine.checks.visible import Visible
from pixelproof.engine.digest import pixel_digest
from pixelproof.engine.programs import Drawing, Oracle
from pixelproof.engine.results import Failure, WorldError
from pixelproof.engine.runner import Runner
from pixelproof.engine.trials import Bench
from pixelproof.engine.wording import Wording

_BATCH = 32


class Survey:
    def __init__(self, runner: Runner, bench: Bench, seeds: Sequence[int]) -> None:
        self.scenes: list[Seen] = []
        self.example_told: Wording | None = None
        self.figures = Figures()
        self._confined = runner.confined
        self._agreed = self._disagreed = 0
        self._failures: list[Failure] = []
        with runner.start(Oracle, calls=_BATCH) as fresh_oracles:
            visible = Visible(fresh_oracles)
            for start in range(0, len(seeds), _BATCH):
                visible.examine(self._run(bench, seeds[start : start + _BATCH]))
        self.visible = visible.check()
        self.scenes.sort(key=lambda scene: scene.seed)
        self._failures.sort(key=lambda failure: failure.seed or 0)

    def agreement(self) -> Check:
        compared = self._agreed + self._disagreed
        if not compared:
            return Check("agreement", "not_run", "Every scene is quarantined.")
        detail = f"The programs agree on {self._agreed} of {compared} scenes."
        return (
            failed("agreement", detail, self._failures)
            if self._failures
            else Check("agreement", "pass", detail)
        )

    def independence(self) -> Check:
        if reached := [failure for failure in self._failures if failure.check == "independence"]:
            return failed("independence", "The inverse program needs another module.", reached)
        given = "bare pixels and the reader's question" if self.example_told else "bare pixels"
        detail = f"The inverse program ran in its own process, on {given} in shuffled order"
        if not self._confined:
            return Check(
                "independence", "warn", f"{detail}, but with no sandbox to keep it from other files."
            )
        return Check("independence", "pass", f"{detail}, unable to read the other modules.")

    def _run(self, bench: Bench, seeds: Sequence[int]) -> dict[int, Drawing]:
        """Returns the scenes on which the programs agree."""
        agreed = {}
        for trial in bench.run(seeds):
            if isinstance(drawing := trial.drawing, Failure):
                raise WorldError(drawing)
            self.example = picture = drawing.picture
            self.example_told = drawing.told or self.example_told
            digest, size = pixel_digest(picture), (picture.width, picture.height)
            self.scenes.append(
                Seen(
                    trial.seed,
                    drawing.scene_json,
                    drawing.decision,
                    digest,
                    features(picture),
                    size,
                    drawing.fields,
                    drawing.told,
                )
            )
            self.figures.add(trial.seed, picture)
            if trial.agreed:
                agreed[trial.seed] = drawing
            elif not trial.quarantined:
                self._disagreed += 1
                if self._disagreed <= KEPT_FAILURES:
                    self._failures.append(trial.failure())
        self._agreed += len(agreed)
        return agreed
