import importlib
import re
from pathlib import Path

import pixelproof.kit

REFERENCE = (Path(__file__).parents[2] / "docs" / "kit.md").read_text(encoding="utf-8")
ROWS = dict(re.findall(r"^\| `([a-z_.]+)` \| (.*?) \|", REFERENCE, re.MULTILINE))


def test_the_reference_lists_every_public_module():
    kit = Path(pixelproof.kit.__file__).parent
    assert set(ROWS) == {
        ".".join(file.relative_to(kit).with_suffix("").parts) for file in kit.rglob("[!_]*.py")
    }


def test_every_name_in_the_reference_exists():
    for name, row in ROWS.items():
        module = importlib.import_module(f"pixelproof.kit.{name}")
        for member in re.findall(r"`(\w+)`", row.partition(":")[0]):
            assert hasattr(module, member), f"{name}.{member}"


def test_the_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", REFERENCE, re.DOTALL)
    names = {}
    exec(example, names)
    assert names["disc"].area > 4000
