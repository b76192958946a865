"""The parts that a reply marks off: its thoughts, and an answer in JSON, a tag, a box or brackets."""

import json
import re
from typing import NamedTuple

from pixelproof.answers.stored import EMPTY, MAX_LENGTH

MOST_SPANS = 12  # the last ones are read
_HEAD, _TAIL = 4_000, 12_000  # characters that are read of a very long reply
_MOST_BROKEN_OBJECTS = 50  # each costs a pass over the reply
_THOUGHT = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_THOUGHT_START = re.compile(
    rf"(?i)<{_THOUGHT}>|◁think▷|\[think\]|<\|channel\|?>(?:analysis|thought)|<\|begin_of_thought\|>"
)
_THOUGHT_END = re.compile(
    rf"(?i)</{_THOUGHT}>|◁/think▷|\[/think\]|<\|channel\|>final<\|message\|>|<channel\|>|<\|end_of_thought\|>"
)
_END_TOKEN = re.compile(
    r"</s>|<\|(?:im_end|endoftext|eot_id|end|return|\w+_of_solution)\|>|<end_of_turn>|<turn\|>|<eos>"
)
_GLM_BOX = re.compile(r"(?s)<\|begin_of_box\|>(.{0,600}?)<\|end_of_box\|>")
_BOX = re.compile(r"\\?(?:boxed|fbox) ?\{")
_CURLY = re.compile(r"(?<![\w}\]^√\\])(?<!e\.g\., )(?<!e\.g\. )\\?\{+([^{}\n]{1,200}?)\\?\}+")
_ASKS_CURLY = re.compile(r"curly|braces\b(?<!\wbraces)|(?:e\.g\.|example|format|like|as)[,:]? \{")
_ANSWER_KEY = re.compile(
    r"(?i)(?:(?:final|correct|selected|best)[ _]?)?(?:answer|choice|option|result|prediction|count|total)"
)
_REMARK_KEY = re.compile(
    r"(?i)reason|rational|explan|thought|think|analy|step|confiden|error|status|note|question"
)
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)  # 1.10 stays 1.10


class Span(NamedTuple):
    start: int  # of its mark, or of the words that lead up to it
    end: int
    text: str
    is_marked: bool = True


def without_thoughts(reply: str) -> str:
    """Finished or not."""
    return _THOUGHT_START.split(_THOUGHT_END.split(reply)[-1], maxsplit=1)[0]


def spoken(reply: str) -> str:
    """Without thoughts and blank lines, and of a bounded length."""
    lines = _END_TOKEN.sub("", without_thoughts(reply)).split("\n")
    reply = "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
    if len(reply) > _HEAD + _TAIL:
        reply = reply[:_HEAD].rpartition("\n")[0] + "\nomitted " + reply[-_TAIL:]
    return reply


def marked(text: str, question: str = "") -> list[Span]:
    """The spans in the strongest mark that the text has. The one that the question asks for is the strongest."""
    asked = [name for name in re.findall(r"</(\w+)>", question)[:3] if not _REMARK_KEY.search(name)]
    found = [span for name in asked for span in tagged(text, name)]
    if not found and "boxed" in question:
        found = _boxed(text)
    if not found and "{" in text and _ASKS_CURLY.search(question.lower()):
        found = _matches(_CURLY, text)
    if not found and "[[" in question:
        found = _matches(re.compile(r"\[\[([^\[\]\n]{1,200})\]\]"), text)
    return sorted(
        found or tagged(text, "answer|final_answer|conclusion") or _matches(_GLM_BOX, text) or _boxed(text)
    )


def tagged(text: str, names: str) -> list[Span]:
    return _matches(re.compile(rf"(?is)<({names})>((?:(?!<\1>).)*?)</\1>"), text) if "</" in text else []


def _matches(pattern: re.Pattern[str], text: str) -> list[Span]:
    return [Span(*found.span(), found.groups()[-1]) for found in pattern.finditer(text)]


def _boxed(text: str) -> list[Span]:
    boxes: list[Span] = []
    for box in list(_BOX.finditer(text))[-MOST_SPANS:] if "box" in text else ():
        if boxes and box.start() < boxes[-1].end:
            continue
        depth, end, inside = 1, len(text), "?"  # a box that is never closed was cut off
        for brace in re.finditer(r"[{}]", text[box.end() : box.end() + MAX_LENGTH]):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                end, inside = box.end() + brace.end(), text[box.end() : box.end() + brace.start()]
                break
        if inside.strip():  # an empty one repeats the instruction
            boxes.append(Span(box.start(), end, inside))
    return boxes


def json_answer(reply: str) -> str | None:
    """The `answer` of the last JSON object that has one; an empty text where that is no plain value."""
    found, end, broken = None, 0, 0
    for opening in re.finditer(r'\{\s*"', reply):
        if opening.start() < end:
            continue
        try:
            value, end = _DECODER.raw_decode(reply, opening.start())
        except ValueError:
            if (broken := broken + 1) > _MOST_BROKEN_OBJECTS:
                return ""
            continue
        except RecursionError:
            return ""
        for name, answer in value.items():
            if name.casefold() == "answer":
                found = _json_text(answer)
    return found


def other_field(text: str) -> str | None:
    """Of a reply that is one object and has no "answer": the field with a name like it, or the only field."""
    body = text.removeprefix("```json").strip("`\n ")
    if not body.startswith("{") or len(body) > MAX_LENGTH:
        return None
    body = body if '"' in body else body.replace("'", '"')  # as Python prints it
    try:
        fields = json.loads(body, parse_int=str, parse_float=str, object_pairs_hook=tuple, strict=False)
    except (ValueError, RecursionError):
        return None
    named = [value for name, value in fields if _ANSWER_KEY.fullmatch(name)]
    if len(fields) == 1 and not _REMARK_KEY.search(fields[0][0]):
        named = [fields[0][1]]
    return _json_text(named[0]) if len(named) == 1 else None


def _json_text(value: object) -> str:
    if isinstance(value, list) and all(isinstance(element, str) for element in value):
        return ", ".join(value) or EMPTY
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else ""
