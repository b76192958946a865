"""KIT.md, made from the kit's own signatures and docstrings so that it cannot fall behind them."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pixelproof import kit

_FOLDER = Path(kit.__file__).parent
_PREFACE = """# The kit

Renderers use `pixelproof.kit.draw`, inverse programs use `pixelproof.kit.see`, and both may use the palette.
Import each name from its own module. A point is `(x, y)` in pixels from the top left, and y points down; arrays
are indexed `[y, x]`. A function in `see` raises `ValueError` when it cannot read something. Most worlds need
only `palette`, `draw.canvas`, `see.colour`, `see.blobs` and `see.text`, which come first."""
_FIRST = ("palette.py", "canvas.py", "colour.py", "blobs.py", "text.py")


@cache
def kit_guide() -> str:
    files = sorted(_FOLDER.glob("**/[!_]*.py"))
    files.sort(key=lambda file: _FIRST.index(file.name) if file.name in _FIRST else len(_FIRST))
    return "\n\n".join([_PREFACE, *map(_module, files)]) + "\n"


def _module(file: Path) -> str:
    tree = ast.parse(file.read_text(encoding="utf-8"))
    name = ".".join(("pixelproof.kit", *file.relative_to(_FOLDER).with_suffix("").parts))
    outline = "\n".join(_outline(tree.body, ""))
    return f"## `{name}`\n\n{ast.get_docstring(tree)}\n\n```python\n{outline}\n```"


def _outline(body: list[ast.stmt], indent: str) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            if not (line := ast.unparse(node)).startswith("_"):
                yield f"{indent}{line}"
        elif isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            yield f"{indent}class {node.name}:{_comment(node)}"
            yield from _outline(node.body, f"{indent}    ")
        elif isinstance(node, ast.FunctionDef) and (node.name == "__init__" or node.name[0] != "_"):
            yield from (f"{indent}@{ast.unparse(decorator)}" for decorator in node.decorator_list)
            returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
            yield f"{indent}def {node.name}({ast.unparse(node.args)}){returns}{_comment(node)}"


def _comment(node: ast.ClassDef | ast.FunctionDef) -> str:
    words = (ast.get_docstring(node) or "").split()
    return f"  # {' '.join(words)}" if words else ""
