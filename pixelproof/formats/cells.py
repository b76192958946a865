"""An imported row's other columns, as text. A nested one is named with dots, as in `meta.source`."""

import json
from collections.abc import Iterator, Mapping
from typing import Any


def cells_of(extra: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in extra.items():
        if isinstance(value, dict):
            yield from cells_of(value, f"{prefix}{name}.")
        elif value is not None:
            yield (
                f"{prefix}{name}",
                value if isinstance(value, str) else json.dumps(value, ensure_ascii=False),
            )
