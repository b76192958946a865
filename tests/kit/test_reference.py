import re
from pathlib import Path

import pixelproof.kit
from benchmarks import kit_reference

REFERENCE = kit_reference.PAGE.read_text(encoding="utf-8")


def test_the_reference_is_current():
    assert kit_reference.page() == REFERENCE, "Run `python -m benchmarks.kit_reference`."


def test_the_reference_lists_every_public_module_with_its_signatures():
    kit = Path(pixelproof.kit.__file__).parent
    assert set(re.findall(r"^\*\*`([a-z_.]+)`", REFERENCE, re.MULTILINE)) == {
        ".".join(file.relative_to(kit).with_suffix("").parts) for file in kit.rglob("[!_]*.py")
    }
    assert "near(pixels: Pixels, colour: Colour, tolerance: int=40) -> Mask" in REFERENCE


def test_the_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", REFERENCE, re.DOTALL)
    names = {}
    exec(example, names)
    assert names["disc"].area > 4000
