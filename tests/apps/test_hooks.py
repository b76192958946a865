import inspect
from pathlib import Path

from pixelproof.apps.console import hooks


def test_the_manual_lists_every_way_to_register_something():
    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text()
    functions = inspect.getmembers(hooks, inspect.isfunction)
    ways = [
        name
        for name, each in functions
        if each.__module__ == hooks.__name__ and "Registers" in (each.__doc__ or "")
    ]
    assert len(ways) >= 5 and [name for name in ways if f"`{name}`" not in page] == []
