import io
import time

import pytest

from pixelproof.cli import output
from tests.support.servers import eventually


@pytest.fixture
def terminal(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(output, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(output, "_REDRAW_SECONDS", 0.01)
    return screen


def test_a_slow_command_shows_its_time_and_then_its_steps_bar(terminal, monkeypatch):
    monkeypatch.setattr("sys.stderr", terminal)

    @output.prints_result
    def slow():
        eventually(lambda: "Working: 00:0" in terminal.getvalue(), 20)
        with output.progress_bar("Copying") as progress:
            progress(1, 4)
            eventually(lambda: "Copying:  25%" in terminal.getvalue(), 20)
        return output.Result({}, "Copied.")

    slow(as_json=False)
    assert terminal.getvalue().endswith("\r\x1b[K")


def test_nothing_is_drawn_where_no_person_watches(terminal, capsys):
    with output.progress_bar("Copying") as progress:
        progress(1, 4)
        time.sleep(0.05)
    assert capsys.readouterr().err == ""
