from importlib import import_module

import pytest

from pixelproof._moved import MOVED


@pytest.mark.parametrize("old", [old for old in MOVED if "." not in old.partition(":")[2]])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_an_old_path_gives_the_same_thing_and_names_the_new_one(old):
    (place, _, name), (new_place, _, new_name) = old.partition(":"), MOVED[old].partition(":")
    module, new = import_module(place), import_module(new_place)
    if not name:
        name = new_name = next(
            each for each in vars(new) if each[0] != "_" and f"{place}:{each}" not in MOVED
        )
    with pytest.warns(DeprecationWarning, match=f"is now {new_place}.{new_name}"):
        assert getattr(module, name) is getattr(new, new_name)
