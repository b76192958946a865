"""Finds the answer that a model's reply commits to. It never sees the recorded answer.

The rules go from the plainest commitment to the faintest: JSON, tags and boxes, a stated answer, a bare answer on a
line of its own, and prose. Each gives at most one answer, so naming several never raises the chance of a reward.
"""

import json
import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import NamedTuple

from pixelproof.answers import parsing, phrases, prose
from pixelproof.answers.mentions import Mentions, flat
from pixelproof.answers.notation import narrow
from pixelproof.answers.parsing import Kind
from pixelproof.answers.target import AnswerForm

_HEAD, _TAIL = 4_000, 12_000  # characters that are read of a very long reply
_MAX_SPAN = 600
_MOST_CLAIMS = 12  # the last ones
_THOUGHT_END = re.compile(
    r"(?i)</(?:think|thinking|thought|reasoning)>|◁/think▷|\[/think\]|<\|channel\|>final<\|message\|>"
)
_THOUGHT_START = re.compile(
    r"(?i)<(?:think|thinking|thought|reasoning)>|◁think▷|\[think\]|<\|channel\|>analysis"
)
_TAG = re.compile(
    r"(?is)<(answer|final_answer|conclusion)>((?:(?!<\1>).)*?)</\1>|<\|begin_of_box\|>(.{0,600}?)<\|end_of_box\|>"
)
_BOX = re.compile(r"\\?(?:boxed|fbox) ?\{")
_END_TOKEN = re.compile(r"</s>|<\|(?:im_end|endoftext|eot_id|end|return)\|>|<end_of_turn>|<eos>")
_GAP = re.compile(r"(?:[\s:*#]|\$\$|\\\[)+")
_HEDGED_BOX = re.compile(r"(?:\b(?:[Ee]ither|not)|(?:\d|\b[A-Z]\)?),? or)[ $\\(]*$")
_DISMISSED = re.compile(r"\bis (?:incorrect|wrong|not (?:correct|right|the answer))")
_TWO_ANSWER_KEYS = re.compile(r'(?i)"answer" ?:[^{}]{0,300}?"answer" ?:')
_LABELLED_LINE = re.compile(r"(?m)^[-*• ]*(?:Option )?\(?([A-Z])(?:\**[.):]|\** \(| [-\u2013] )")
_TICKED = re.compile(r"[✅✓✔]|(?:[:(\u2013\u2014]| -) ?\**(?i:correct)\b\**(?:[.,!)]|$)")
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)]) (.+)")
_ANSWER_KEY = re.compile(
    r"(?i)(?:(?:final|correct|selected|best)[ _]?)?(?:answer|choice|option|result|prediction|count|total)"
)
_REMARK_KEY = re.compile(
    r"(?i)reason|rational|explan|thought|think|analy|step|confiden|error|status|note|question"
)


class _Claim(NamedTuple):
    start: int
    end: int
    text: str
    is_marked: bool  # by a tag or a box


def read_reply(
    reply: str, form: AnswerForm, *, scoring: str = "read", letters_are_positions: bool = False
) -> str | None:
    """The reply's answer in its tidy form, or None if it commits to none.

    `scoring="strict"` takes only a reply that is an answer and nothing else. `letters_are_positions` is for a model
    that saw the options lettered from A, even where the options are letters themselves.
    """
    if scoring not in ("read", "strict"):
        raise ValueError(f"There is no scoring {scoring!r}: it is read or strict.")
    if letters_are_positions and form.kind == Kind.CHOICE:
        letters = list(ascii_uppercase[: len(form.options)])
        if (scoring == "strict" or reply in letters) and (
            letter := parsing.parse_reply(reply, form.kind, letters)
        ):
            return form.options[letters.index(letter)] or None
    if scoring == "strict":
        return parsing.parse_reply(reply, form.kind, form.options) or None
    if reply and reply in form.options and not letters_are_positions:
        return form.parse(reply)
    answer = _read(_spoken(reply), Mentions(form, letters_are_positions))
    return answer if answer and (answer in form.options or parsing.parse(answer, Kind.TEXT)) else None


def hedges(reply: str, form: AnswerForm) -> bool:
    """Whether the reply's answer is given only with a doubt, as in "maybe 4". Doubts on the way to it are none."""

    def doubts(text: str) -> bool:
        # An estimate is an honest answer only where the question asks for a measure.
        return bool(
            phrases.DOUBTS.search(text) or (form.kind != Kind.NUMBER and phrases.ROUNDS_OFF.search(text))
        )

    text = narrow(_spoken(reply))
    if not doubts(text) or (answer := read_reply(reply, form)) is None or doubts(answer):
        return False
    if marks := _marks(text):
        return doubts(marks[-1].text)
    if (stated := parsing._json_answer(text)) is not None:
        return doubts(stated)
    firm = "".join(each for each in re.split(r"(?<=[.!?] )|(?<=\n)", text) if not doubts(each))
    return read_reply(firm, form) != answer


def _spoken(reply: str) -> str:
    """Without thoughts, finished or not, and of a bounded length."""
    reply = _THOUGHT_START.split(_THOUGHT_END.split(reply)[-1], maxsplit=1)[0]
    reply = re.sub(r"[^\S\n]+", " ", _END_TOKEN.sub("", reply))
    reply = re.sub(r" ?\n\s*", "\n", reply).strip()
    if len(reply) > _HEAD + _TAIL:
        reply = reply[:_HEAD].rpartition("\n")[0] + "\nomitted " + reply[-_TAIL:]
    return reply


def _read(text: str, mentions: Mentions) -> str | None:
    stated = parsing._json_answer(text)
    if stated is None:
        stated = _in_other_object(text)
    if stated is not None and _TWO_ANSWER_KEYS.search(text):
        return None
    if stated is not None and (text.startswith(("{", "```")) or not _TAG.search(text)):
        return _marked(narrow(stated), mentions)
    if text.startswith(('{"', '{\n"', "```json")):
        return None  # JSON that was cut off, or that has no answer
    text = narrow(text)
    turn = phrases.NEW_TURN.search(text)
    if turn and mentions.form.question[:30] not in text[turn.end() :] and not _marks(text[turn.end() :]):
        # A model that runs on asks itself a new question, and answers that.
        text = text[: turn.start()]
    return _in_text(text, mentions)


def _in_other_object(text: str) -> str | None:
    """Of a reply that is one object and has no "answer": the field with a name like it, or the only field."""
    body = text.removeprefix("```json").strip("`\n ")
    if not body.startswith("{") or len(body) > parsing.MAX_LENGTH:
        return None
    body = body if '"' in body else body.replace("'", '"')  # as Python prints it
    try:
        fields = json.loads(body, parse_int=str, parse_float=str, object_pairs_hook=tuple, strict=False)
    except (ValueError, RecursionError):
        return None
    named = [value for name, value in fields if _ANSWER_KEY.fullmatch(name)]
    if len(fields) == 1 and not _REMARK_KEY.search(fields[0][0]):
        named = [fields[0][1]]
    return parsing._json_text(named[0]) if len(named) == 1 else None


def _in_text(text: str, mentions: Mentions) -> str | None:
    is_short = len(text) <= parsing.MAX_LENGTH
    marks = _marks(text)
    if is_short and not marks and (answer := _in_bullets(text, mentions) or mentions.whole(flat(text))):
        return answer
    if is_short and _is_only_answers(flat(text), mentions):
        return None
    if text.lower().rfind("<answer>") > text.lower().rfind("</answer>") and not marks:
        return None
    claims = sorted([*marks, *_statements(text, marks)])
    if marks:  # a remark after a box does not replace it
        last = marks[-1]
        claims = [c for c in claims if c.start <= last.start or _revises(text[last.end : c.end])]
    readings = [(claim, _claimed(claim, mentions)) for claim in claims[-_MOST_CLAIMS:]]
    readings = [(claim, answer) for claim, answer in readings if answer or _is_void(claim, mentions)]
    if readings:
        return _last_word(text, readings, mentions)
    if _lists_options(text):
        ticked = [line for line in text.split("\n") if _LABELLED_LINE.match(line) and _TICKED.search(line)]
        if len(ticked) == 1 and mentions.form.kind == Kind.CHOICE and _LABELLED_LINE.match(_last_line(text)):
            return mentions.options.by_letter(_LABELLED_LINE.findall(ticked[0])[0])
        text = "\n".join(line for line in text.split("\n") if not _LABELLED_LINE.match(line))
    elif answer := _on_its_own_line(text, mentions):
        return answer
    answer = prose.read(text, mentions)
    if answer is None and mentions.form.kind == Kind.TEXT and is_short and not phrases.WITHHOLDS.search(text):
        return mentions.form.parse(text)
    return answer


def _is_only_answers(text: str, mentions: Mentions) -> bool:
    """Whether the text is several different answers and nothing else, such as "yes no" or "4. 5."."""
    words = re.split(r"[.,;]? ", text)[:50]
    if mentions.is_list or len(words) < 2 or not all(map(mentions.whole, words)):
        return False
    return len({mentions.form.key(mentions.whole(word) or word) for word in words}) > 1


def _revises(text: str) -> bool:
    return bool(phrases.REVISES.search(text) or phrases.FINAL.search(text))


def _marks(text: str) -> list[_Claim]:
    tags = [_Claim(*tag.span(), tag[2] or tag[3] or "", True) for tag in _TAG.finditer(text)]
    if tags:
        return tags
    boxes: list[_Claim] = []
    for box in list(_BOX.finditer(text))[-_MOST_CLAIMS:]:
        if boxes and box.start() < boxes[-1].end:
            continue
        depth, end, inside = 1, len(text), "?"  # a box that is never closed was cut off
        for brace in re.finditer(r"[{}]", text[box.end() : box.end() + _MAX_SPAN]):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                end, inside = box.end() + brace.end(), text[box.end() : box.end() + brace.start()]
                break
        if inside.strip():  # an empty one repeats the instruction
            boxes.append(_Claim(box.start(), end, inside, True))
    return boxes


def _statements(text: str, marks: list[_Claim]) -> Iterator[_Claim]:
    leads = list(phrases.STATES.finditer(text))[-_MOST_CLAIMS:]
    for lead, limit in zip(leads, [*(each.start() for each in leads[1:]), len(text)], strict=False):
        gap = _GAP.match(text, lead.end())
        start = gap.end() if gap else lead.end()
        span = text[start : min(limit, start + _MAX_SPAN)].partition("\n")[0]
        end = start + len(span)
        if any(mark.start <= end and lead.start() < mark.end for mark in marks if mark.start < start + 40):
            continue
        if "\n" in text[lead.end() : start] and _lists_options(
            text[start : start + _MAX_SPAN], at_start=True
        ):
            continue
        before = _sentence_before(text, lead.start())
        if re.search(r"(?i)\b(?:wrong|incorrect|possible|your|an|no|each) $", before):
            continue
        stands_alone = len(leads) == 1 and not phrases.WITHHOLDS.search(text, lead.end())
        if not phrases.SUPPOSES.match(before) or stands_alone:
            yield _Claim(lead.start(), end, span.removesuffix("$$"), False)
    for tail in list(phrases.STATES_AFTER.finditer(text))[-_MOST_CLAIMS:]:
        subject = _sentence_before(text, tail.start())
        named = re.search(r"(?:(?i:option|choice) \(?[A-Z]\b|\([A-Z]\)|(?<!\w )\b[A-Z]\b|\d).*", subject)
        if named and not marks and not phrases.SUPPOSES.match(subject) and not phrases.DENIES.search(subject):
            yield _Claim(tail.start() - len(subject), tail.end(), named[0], False)


def _sentence_before(text: str, end: int) -> str:
    return re.split(r"\n|(?<!\b[A-Z])[.!?] ", text[max(0, end - 200) : end])[-1]


def _claimed(claim: _Claim, mentions: Mentions) -> str | None:
    return _marked(claim.text, mentions) if claim.is_marked else mentions.opening(flat(claim.text))


def _marked(text: str, mentions: Mentions) -> str | None:
    """The answer in a tag, a box or a JSON field, all of which is meant as the answer."""
    form = mentions.form
    if text in form.options and len(text) > 1:
        return form.parse(text)
    if not text.strip() or len(text) > parsing.MAX_LENGTH:
        return None
    if _marks(text) or phrases.STATES.search(text):
        inner = _marks(text)
        return (
            _in_text(text, mentions)
            if len(text) < _MAX_SPAN and not any(_marks(m.text) for m in inner)
            else None
        )
    said = flat(text.replace("\n", ", ") if mentions.is_list else text)
    if answer := _in_bullets(text.strip(), mentions) or mentions.whole(said):
        return answer
    if phrases.WITHHOLDS.search(said) or said.endswith("?") or _is_only_answers(said, mentions):
        return None
    if form.kind == Kind.TEXT:
        return mentions.yes_or_no(said) or form.parse(said)
    formula = said.rpartition("=")[2].strip()
    is_formula = re.search("[π√^(+*/]", formula) and not re.search(
        r"[a-z]{4}(?<!sqrt)|\bor\b|[,±]| \(", formula
    )
    if mentions.is_numeric and is_formula:
        return formula
    found = mentions.within(said.rpartition("=")[2], letters=True) if not mentions.is_list else []
    if any(
        not mentions.same(a.answer, b.answer) for a in found[:1] for b in found if a.is_letter == b.is_letter
    ):
        return None
    return mentions.opening(said)


def _is_void(claim: _Claim, mentions: Mentions) -> bool:
    """Whether a claim without an answer hedges or refuses, and so cancels those before it."""
    if claim.is_marked or phrases.WITHHOLDS.search(claim.text) or not claim.text:
        return True
    said = flat(claim.text)
    if re.match(r"(?i)not\b", said):
        return False
    if mentions.is_list or not (mentions.form.options or mentions.is_numeric):
        return bool(re.search(r"(?i)\bor\b", said))
    found = mentions.within(said, letters=True)
    return bool(found) and found[0].start <= 40


def _last_word(text: str, readings: list[tuple[_Claim, str | None]], mentions: Mentions) -> str | None:
    """The last claim's answer, unless another stands beside it or it is taken back."""
    claim, answer = readings[-1]
    if answer is None:
        return None
    run = _side_by_side(text, readings)
    if len(run) > 1 and not all(said and mentions.same(said, answer) for _, said in run):
        items = [said for each, said in run if said and each.is_marked and "," not in said]
        joined = re.fullmatch(r"(?:[\s,$\\()]|and)*[,d][\s$\\(]*", text[run[-2][0].end : claim.start])
        return (
            mentions.whole(", ".join(items))
            if mentions.is_list and joined and len(items) == len(run)
            else None
        )
    if claim.is_marked and _HEDGED_BOX.search(text[max(0, claim.start - 20) : claim.start]):
        return None
    if other := phrases.ALTERNATIVE.match(flat(text[claim.end : claim.end + 200])):
        offered = other.string[other.end() :]
        rivals = [each.answer for each in mentions.within(offered, letters=True)[:1] if each.start < 12]
        if not all(mentions.same(each, answer) for each in rivals) or (
            not rivals and len(offered.split()) < 4
        ):
            return None
    rest = text[claim.end if claim.is_marked else claim.start :]
    if retraction := phrases.RETRACTS.search(rest[:200]):
        return prose.read(rest[retraction.end() :], mentions)
    return None if phrases.REVISES.search(rest) and prose.is_cut_off(rest) else answer


def _side_by_side(text: str, readings: list[tuple[_Claim, str | None]]) -> list[tuple[_Claim, str | None]]:
    """The last claim, and those before it that no reasoning or revision separates from it."""
    run = readings[-1:]
    for earlier, said in reversed(readings[:-1]):
        later = run[0][0]
        own_words, between = "" if earlier.is_marked else earlier.text, text[earlier.end : later.start]
        is_final = [
            bool(phrases.FINAL.search(text[max(0, c.start - 20) : c.start + 6])) for c in (earlier, later)
        ]
        if phrases.REVISES.search(own_words + between) or is_final == [False, True]:
            break
        offered = phrases.OFFERS.search((own_words + between)[-25:])
        adjacent = phrases.NO_WORDS.fullmatch(phrases.STATES.sub("", between)) and len(own_words.split()) <= 6
        if not (offered or adjacent) or (said is None and not earlier.is_marked):
            break
        run.insert(0, (earlier, said))
    return run


def _lists_options(text: str, *, at_start: bool = False) -> bool:
    if at_start:
        return all(map(_LABELLED_LINE.match, (text + "\n").split("\n")[:2]))
    return len(set(_LABELLED_LINE.findall(text))) > 1


def _last_line(text: str) -> str:
    return text.rpartition("\n")[2]


def _in_bullets(text: str, mentions: Mentions) -> str | None:
    """A list with an item to a line, after at most a heading."""
    if not mentions.is_list or mentions.form.options:
        return None
    lines = text.split("\n")
    if flat(lines[0][:_MAX_SPAN]).endswith(":") and not phrases.DENIES.search(lines[0]):
        lines = lines[1:]
    items = [flat(found[1]) for line in lines[:100] if (found := _BULLET.fullmatch(line[:_MAX_SPAN]))]
    is_bare = items and len(items) == len(lines) and not any(" " in item for item in items)
    return mentions.whole(", ".join(items)) if is_bare else None


def _on_its_own_line(text: str, mentions: Mentions) -> str | None:
    """A bare answer as the last line or the first, or a first line that opens with an option's letter."""
    lines = ["", *text.split("\n"), ""]
    first, second, before_last, last = (flat(lines[at][:_MAX_SPAN]) for at in (1, 2, -3, -2))
    if mentions.form.kind == Kind.TEXT and not mentions.is_numeric:
        is_brief = bool(before_last) and len(last.split()) <= 3 and not text.endswith(".")
        if is_brief and len(before_last.split()) > 5:
            return mentions.form.parse(last)
        is_explained = len(lines) == 4 and len(first.split()) <= 3 and len(second.split()) > 5
        is_heading = (
            text.startswith("#") or first.endswith((":", "!", ",")) or phrases.PLEASANTRY.match(first)
        )
        is_doubted = any(each.search(text) for each in (phrases.REVISES, phrases.OFFERS, phrases.WITHHOLDS))
        return mentions.form.parse(first) if is_explained and not (is_heading or is_doubted) else None
    for line, neighbour in ((last, before_last), (first, second)):
        if (
            mentions.is_list
            and re.search(r"\b[a-z]{3,}\b(?<!and)(?<!none)", line)
            and not mentions.form.options
        ):
            continue
        if answer := mentions.whole(line):
            rival = mentions.whole(re.sub(r"(?i)^(?:or|maybe) ", "", neighbour)) if neighbour else None
            hedged = neighbour.lower() == "or" or (rival and not mentions.same(rival, answer))
            return None if hedged or (line is first and phrases.REVISES.search(text)) else answer
    for line in (last, first) if mentions.form.options else ():
        if re.match(r"\(?[A-Z][.):]|\([a-z]\)|[A-Z],? (?:because|since)", line) and not _DISMISSED.search(
            line
        ):
            return mentions.opening(line)
    return None
