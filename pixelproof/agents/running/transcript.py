"""An episode's transcript: masked, printable and of a bounded size, however much the agent prints."""

import re
import threading
import time
from collections import deque

from pixelproof.agents.outcome import Entry, EntryKind
from pixelproof.agents.running.secrets import Secrets
from pixelproof.engine.sandbox.process import UNPRINTABLE

_LONGEST_ENTRY = 12_000
_MOST_ENTRIES, _MOST_CHARACTERS = 3000, 1_500_000
_LAST_ENTRIES = 40  # kept past the limit, since the end says what went wrong
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Transcript:
    def __init__(self, secrets: Secrets) -> None:
        self.entries: list[Entry] = []
        self._secrets = secrets
        self._last: deque[Entry] = deque(maxlen=_LAST_ENTRIES)
        self._characters = self._overflow = 0
        self._began = time.monotonic()
        self._lock = threading.Lock()  # checks are logged from another thread

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._began, 2)

    def add(self, kind: EntryKind, text: str) -> None:
        with self._lock:
            if len(self.entries) >= _MOST_ENTRIES or self._characters >= _MOST_CHARACTERS:
                self._overflow += 1
                long = len(text) > _LONGEST_ENTRY
                self._last.append(Entry(self.seconds, kind, self.clean(text) if long else text))
            elif text := self.clean(text):
                self._characters += len(text)
                self.entries.append(Entry(self.seconds, kind, text))

    def close(self) -> None:
        if dropped := self._overflow - len(self._last):
            self.entries.append(
                Entry(self._last[0].seconds, "note", f"{dropped:,} entries are left out here.")
            )
        self.entries += [Entry(each.seconds, each.kind, self.clean(each.text)) for each in self._last]

    def clean(self, text: str, longest: int = _LONGEST_ENTRY) -> str:
        """It masks first: a cut could leave half of a secret."""
        text = self._secrets.mask(UNPRINTABLE.sub("", _COLOURS.sub("", text))).rstrip()
        if len(text) <= longest:
            return text
        kept = longest // 2 - 25
        return f"{text[:kept]} [{len(text) - 2 * kept:,} characters left out] {text[-kept:]}"
