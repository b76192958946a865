"""The stream: which scene stands at each position, and the ways to read them."""

import os
import random
import warnings
import weakref
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, islice
from operator import index
from pathlib import Path
from typing import Any, Literal, Self

from pixelproof.engine import seeds
from pixelproof.engine.cores import cores
from pixelproof.engine.library import builtin_worlds, bundled_world
from pixelproof.engine.on_demand import Maker, Workshop
from pixelproof.engine.programs import Drawing
from pixelproof.engine.results import Failure, WorldError
from pixelproof.engine.runner import require_runnable
from pixelproof.engine.source import WorldSource
from pixelproof.errors import InputError
from pixelproof.sdk._items import Item

Purpose = Literal["training", "evaluation"]
World = str | os.PathLike[str]

_BLOCK = 60  # consecutive seeds that are shuffled together; most worlds' answers are even over so many
_TRIES, _NEXT_TRY = 24, 16_000_057  # a prime, so that the next try has another class of `seed % k`
_AHEAD = 4  # items for each worker
_MOST_WORKERS = 16  # by default


def worlds() -> list[str]:
    """The ids of the built-in worlds."""
    return [source.id for source in builtin_worlds()]


def stream(
    worlds: World | Iterable[World] | None = None,
    *,
    seed: int = 0,
    size: int | None = None,
    difficulty: int | None = None,
    purpose: Purpose = "training",
    workers: int | None = None,
    trust: bool = False,
) -> "Stream":
    """Proved questions from these worlds, in equal shares. Nothing runs until the first is read.

    `worlds` holds built-in ids and folders; by default, every built-in world. Without a `size` there is no end.
    Training and evaluation draw from different seeds. `workers` is how many scenes are made at a time, and
    never changes them. `trust` runs a folder's code with your own rights where there is no sandbox.
    """
    if purpose not in ("training", "evaluation"):
        raise InputError(f"The purpose is training or evaluation, not {purpose!r}.")
    seed, sources = _whole("seed", seed, 0), sources_of(worlds)
    difficulty = None if difficulty is None else _whole("difficulty", difficulty, 0)
    seeds.first_seed(purpose, seed)
    for source in sources:
        require_runnable(source, trust=trust, difficulty=difficulty)
    plan = _Plan(
        sources=tuple(sources),
        seed=seed,
        purpose=purpose,
        difficulty=difficulty,
        workers=None if workers is None else _whole("workers", workers, 1),
        trust=trust,
        stop=None if size is None else _whole("size", size, 0),
    )
    return Stream(plan)


def sources_of(worlds: World | Iterable[World] | None) -> list[WorldSource]:
    if worlds is None:
        return builtin_worlds()
    sources = [_source(world) for world in ([worlds] if isinstance(worlds, str | os.PathLike) else worlds)]
    if not sources or len({source.id for source in sources}) < len(sources):
        raise InputError("Name one world or more, and each only once.")
    return sorted(sources, key=lambda source: source.id)  # a set has another order in each process


def _source(world: World) -> WorldSource:
    if isinstance(world, str) and (source := bundled_world(world)):
        return source
    if not Path(world).is_dir():
        raise InputError(f"There is no built-in world or folder called {str(world)!r}. See `sdk.worlds()`.")
    return WorldSource.from_folder(Path(world))


def _whole(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"`{name}` must be a whole number from {least} up, not {value!r}.")
    return index(value)


@dataclass(frozen=True)
class _Plan:
    """An item depends on its position alone, so shards need not know of each other."""

    sources: tuple[WorldSource, ...]
    seed: int
    purpose: Purpose
    difficulty: int | None
    workers: int | None
    trust: bool
    stop: int | None
    start: int = 0
    step: int = 1

    def open(self) -> Workshop:
        # One more than there are cores, since a worker also waits for pixels to be copied.
        workers = self.workers or min(cores() + 1, _MOST_WORKERS)
        return Workshop(workers=workers, difficulty=self.difficulty, trust=self.trust)

    def order(self, workshop: Workshop, position: int) -> Future[tuple[Item, Failure | None]]:
        """Worlds and seeds are shuffled, or every k-th item would have the same world and answer."""
        turn, place = divmod(position, len(self.sources))
        source = self.sources[_shuffled(len(self.sources), f"{self.seed} {turn}")[place]]
        block, place = divmod(turn, _BLOCK)
        number = block * _BLOCK + _shuffled(_BLOCK, f"{self.seed} {source.id} {block}")[place]
        return workshop.submit(source, lambda maker: self._item(maker, source, number))

    def _item(self, maker: Maker, source: WorldSource, number: int) -> tuple[Item, Failure | None]:
        """With the fault of a scene that it stands in for, unless that was only quarantined."""
        allowed, first = seeds.RANGES[self.purpose], seeds.first_seed(self.purpose, self.seed)
        fault = None
        for attempt in range(_TRIES):
            seed = allowed[(first - allowed.start + number + attempt * _NEXT_TRY) % len(allowed)]
            trial = maker.trial(seed)
            if (
                trial.agreed
                and isinstance(drawing := trial.drawing, Drawing)
                and drawing.decision is not None
            ):
                questions = maker.questions.about(drawing.decision, seed, drawing.fields)
                asked = random.Random(f"family {seed}").choice(questions)
                item = Item(
                    id=f"{seeds.scene_key(source.id, source.digest, maker.difficulty, seed)}-{asked.family}",
                    images=[drawing.picture.image()],
                    question=asked.text,
                    options=asked.options,
                    answer=asked.answer,
                    answer_kind=asked.answer_kind,
                    world=source.id,
                    family=asked.family,
                    difficulty=maker.difficulty,
                    seed=seed,
                )
                return item, fault
            if not trial.quarantined:
                fault = trial.failure()
        message = f"{source.id} gave no fit scene in {_TRIES} tries. {fault or 'All were quarantined.'}"
        raise WorldError(Failure("agreement", message, traceback=fault.traceback if fault else ""))


@lru_cache(maxsize=1024)
def _shuffled(size: int, key: str) -> list[int]:
    rng = random.Random(key)
    return sorted(range(size), key=lambda _: rng.random())  # Python keeps only `random()` the same for ever


class Stream:
    """Made by `stream`. Every loop over it gives the same items, and so does a pickled copy.

    A loop's processes end with the loop. Those that `stream[i]` starts are kept for the next, until `close`,
    the end of a `with` block, or the stream's own end.
    """

    def __init__(self, plan: _Plan) -> None:
        self._plan = plan
        self._kept: dict[int, Workshop] = {}  # by process: a DataLoader's workers are forked with this object
        self._warned: set[str] = set()
        weakref.finalize(self, _close, self._kept)

    def __iter__(self) -> Generator[Item, None, None]:
        plan = self._plan
        workshop = plan.open()
        try:
            positions = count(plan.start, plan.step) if plan.stop is None else self._positions
            orders = (plan.order(workshop, position) for position in positions)
            waiting = deque(islice(orders, _AHEAD * workshop.workers))
            while waiting:
                item = self._collect(waiting.popleft())
                waiting.extend(islice(orders, 1))
                if not waiting:
                    workshop.close()  # the reader may never ask for more than the last
                yield item
        finally:
            workshop.close()

    def __len__(self) -> int:
        return len(self._positions)

    def __bool__(self) -> bool:
        return self._plan.stop is None or bool(self._positions)

    def __getitem__(self, at: int) -> Item:
        return self.__getitems__([at])[0]

    def __getitems__(self, batch: Sequence[int]) -> list[Item]:
        """How PyTorch's DataLoader asks for a batch."""
        plan = self._plan
        if plan.stop is None:
            positions = [plan.start + plan.step * _whole("index", at, 0) for at in batch]
        else:
            positions = [self._positions[index(at)] for at in batch]
        if os.getpid() not in self._kept:
            self._kept[os.getpid()] = plan.open()
        return list(map(self._collect, [plan.order(self._kept[os.getpid()], each) for each in positions]))

    def shard(self, index: int, count: int) -> "Stream":
        """Every `count`-th item, from `index` on. Together the shards are the stream, and each can be cut again."""
        plan = self._plan
        if _whole("index", index, 0) >= _whole("count", count, 1):
            raise InputError(
                f"{count} shards are numbered from 0 to {count - 1}, so there is no shard {index}."
            )
        return Stream(replace(plan, start=plan.start + index * plan.step, step=plan.step * count))

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each item's `row()`."""
        for item in self:
            yield item.row()

    def to_dataset(self, shards: int = 1) -> Any:
        """A `datasets.IterableDataset` of the rows. `shards` is how many of a DataLoader's workers can read it.

        Accelerate gives each rank a shard of its own where there are as many shards as ranks. GRPO would then compare
        replies to different questions, so a stream that all ranks read gets fewer shards than that.
        """
        from datasets import Features, Image, IterableDataset, List, Value  # noqa: PLC0415 (it is optional)

        text = Value("string")
        features = Features(
            dict.fromkeys(("id", "question", "answer", "answer_kind", "world", "family"), text)
            | dict.fromkeys(("difficulty", "seed"), Value("int64"))
            | {"images": List(Image()), "options": List(text)}
            | {"prompt": List({"role": text, "content": List({"type": text, "text": text})})}
        )
        shards, ranks = _whole("shards", shards, 1), int(os.environ.get("WORLD_SIZE", "1"))
        if ranks > 1 and self._plan.step == 1:
            shards = min(shards, ranks - 1)
        parts = [self.shard(each, shards) for each in range(shards)]
        return IterableDataset.from_generator(_rows, features, gen_kwargs={"parts": parts})

    def close(self) -> None:
        _close(self._kept)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type["Stream"], tuple[_Plan]]:
        return Stream, (self._plan,)

    @property
    def _positions(self) -> range:
        if self._plan.stop is None:
            raise TypeError("This stream has no end. Give it a `size` if you need its length.")
        return range(self._plan.start, self._plan.stop, self._plan.step)

    def _collect(self, order: Future[tuple[Item, Failure | None]]) -> Item:
        item, fault = order.result()
        if fault and item.world not in self._warned:
            self._warned.add(item.world)
            warnings.warn(f"Unfit scenes of {item.world} are replaced by others. {fault}", stacklevel=3)
        return item


def _close(kept: dict[int, Workshop]) -> None:
    if workshop := kept.pop(os.getpid(), None):
        workshop.close()


def _rows(parts: Sequence[Stream]) -> Iterator[dict[str, Any]]:
    for part in parts:
        yield from part.rows()
