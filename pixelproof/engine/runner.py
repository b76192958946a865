"""Starts a world's programs, if it may run here."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pixelproof import paths
from pixelproof.engine.cores import cores
from pixelproof.engine.library import is_bundled
from pixelproof.engine.meter import Meter
from pixelproof.engine.pool import P, Pool
from pixelproof.engine.programs import Renderer
from pixelproof.engine.results import Failure, Provenance, UntrustedWorldError, WorldError, versions
from pixelproof.engine.sandbox.backends import NO_ISOLATION, USUAL_HASH_SEED, isolation, warm_up
from pixelproof.engine.sandbox.interpreter import preloads
from pixelproof.engine.sandbox.process import Process
from pixelproof.engine.source import WorldSource
from pixelproof.errors import InputError

_CALLS_WORTH_A_PROCESS = 4


def may_run(source: WorldSource) -> bool:
    """Without the user's trust."""
    return isolation() != NO_ISOLATION or is_bundled(source)


def require_runnable(source: WorldSource, *, trust: bool, difficulty: int | None) -> None:
    """What can be refused before any process starts."""
    if not (trust or may_run(source)):
        raise UntrustedWorldError(
            f"{source.id} is not a built-in world, and there is no sandbox here (it needs Linux "
            "5.13 with Landlock). A command runs its code with your own rights if you pass `--trust`."
        )
    levels = source.settings.difficulties
    if difficulty is not None and levels and difficulty not in levels:
        raise InputError(f"{source.id} has no difficulty {difficulty}; it has {', '.join(map(str, levels))}.")


class Runner:
    def __init__(
        self, source: WorldSource, *, trust: bool, meter: Meter, difficulty: int | None = None
    ) -> None:
        self.source = source
        self.meter = meter
        in_force = isolation()
        self.confined = in_force != NO_ISOLATION
        require_runnable(source, trust=trust, difficulty=difficulty)
        self.difficulty = source.settings.default_difficulty if difficulty is None else difficulty
        warm_up(preloads("".join(source.files.values())))
        self.provenance = Provenance(source.id, source.digest, in_force, dict(versions()))

    @contextmanager
    def start(self, program: type[P], *, calls: int = 1, other_python: bool = False) -> Iterator[Pool[P]]:
        """Fresh processes, as many as the expected calls can keep busy.

        With `other_python` they share neither string hashes nor memory addresses with the usual ones.
        """
        text = self._text(program.module)
        imported = {module: self._text(module) for module in program.may_import}
        preload = preloads("".join([text, *imported.values()]))
        hide = [paths.home(), paths.WORLDS, Path(tempfile.gettempdir()), *filter(None, [self.source.folder])]
        with ExitStack() as stack:
            programs = []
            for _ in range(max(1, min(cores(), calls // _CALLS_WORTH_A_PROCESS))):
                process = Process(
                    confined=self.confined,
                    hash_seed=USUAL_HASH_SEED + other_python,
                    hide=hide,
                    preload=preload,
                )
                stack.callback(process.close)
                programs.append(program(process, text, imported))
            yield Pool(programs, self.meter)

    def _text(self, module: str) -> str:
        if (file := f"{module}.py") not in self.source.files:
            raise WorldError(Failure("contract", f"{file} is missing."))
        return self.source.files[file]

    def require_difficulty(self, renderers: Pool[Renderer]) -> None:
        declared = self.source.settings.difficulties
        if (declared or self.difficulty is not None) and not renderers.one(lambda r: r.has("difficulty")):
            if declared:
                message = "world.toml lists difficulties, but sample_scene takes no `difficulty`."
                raise WorldError(Failure("contract", message))
            raise InputError(f"{self.source.id} has no difficulties.")
