"""kombu's filesystem transport, made to outlive a kill and a full disk.

Its own writes messages and its routing table in place, and a worker that reads a torn one ends.
"""

import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    # Only broadcasts need the table on disk, and we send none.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.part")
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str) -> Any:
        for file in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            with suppress(FileNotFoundError, ValueError):  # another worker was quicker, or the power failed
                message = file.read_bytes()
                file.unlink()
                return loads(message)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
