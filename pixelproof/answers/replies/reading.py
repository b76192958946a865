"""Finds the span that a reply commits to, and checks that the reply stands by it. It never sees the recorded answer.

The plainest commitment decides: JSON or a mark, then a statement, then a line of its own, then prose.
"""

import re
from dataclasses import replace
from string import ascii_uppercase

from pixelproof.answers import stored, typed
from pixelproof.answers.asked import Asked, Kind
from pixelproof.answers.notation import has_words, narrow
from pixelproof.answers.replies import marks, mentions, phrases, prose, statements, strict
from pixelproof.answers.replies.marks import MOST_SPANS, Span
from pixelproof.answers.replies.spans import SpanReader, flat
from pixelproof.answers.replies.statements import LABELLED_LINE, MAX_SPAN

_STYLED = re.compile(r"\s*(?:\*\*|`|\\text)")
_TWO_ANSWER_KEYS = re.compile(r'(?i)"answer" ?:[^{}]{0,300}?"answer" ?:')
_IS_SENTENCE = re.compile(rf"(?i)\b(?:{phrases.VERBS}|looks|i|we|total|so|only)\b|'s |[:\n\u3000-\ud7af]|\. ")
_TICKED = re.compile(r"[✅✓✔]|(?:[:(\u2014]| -) ?\**(?i:correct)\b\**(?:[.,!)]|$)")

Reading = tuple[Span, str | None]


def read_reply(
    reply: str, form: Asked, *, scoring: str = "read", letters_are_positions: bool = False
) -> str | None:
    """The reply's answer in its tidy form, or None if it commits to none.

    `scoring="strict"` takes only a reply that is an answer and nothing else. `letters_are_positions` is for a model
    that saw the options lettered from A, even where the options are letters themselves.
    """
    if scoring not in ("read", "strict"):
        raise ValueError(f"There is no scoring {scoring!r}: it is read or strict.")
    if letters_are_positions and form.kind == Kind.CHOICE:
        letters = list(ascii_uppercase[: len(form.options)])
        if (scoring == "strict" or reply in letters) and (letter := strict.read(reply, form.kind, letters)):
            return form.options[letters.index(letter)] or None
    if scoring == "strict":
        return strict.read(reply, form.kind, form.options) or None
    if reply and reply in form.options and not letters_are_positions:
        return typed.parse(reply, form)
    answer = _read(marks.spoken(reply), SpanReader(form, letters_are_positions))
    return answer if answer and (answer in form.options or stored.parse(answer, Kind.TEXT)) else None


def committed_span(reply: str, form: Asked) -> str | None:
    """An open answer as it was written ("1,000", "57%", "Ltd."), for the metrics that compare spellings."""
    answer, tidy = read_reply(reply, replace(form, kind=Kind.TEXT)), read_reply(reply, form)
    text = marks.spoken(reply)
    if not answer or (tidy and form.is_numeric and has_words(answer) and len(text.split()) > 2):
        return tidy
    written = [span.text for span in marks.marked(text, form.question)] or [marks.json_answer(text) or text]
    spellings = (each.strip() for each in written if len(each) <= MAX_SPAN and not _STYLED.match(each))
    return next((each for each in spellings if flat(each) == answer), answer)


def firm_answer(reply: str, form: Asked) -> str | None:
    """The answer that may earn a reward. A benchmark lets a model doubt and change its mind, but a reward must not."""
    # A question may give an example of an answer, which its echo must not earn.
    sentences = [each for each in re.split(r"(?<=[.?!])\s+", form.question) if len(each.split()) > 3]
    for echo in (*sentences, "<answer> and </answer>"):
        reply = reply.replace(echo, "")
    if (answer := read_reply(reply, form)) is None:
        return None
    text, reader = narrow(marks.spoken(reply)), SpanReader(form, False)

    def doubts(part: str) -> bool:
        # An estimate is an honest answer only where the question asks for a measure.
        return bool(
            phrases.DOUBTS.search(part) or (form.kind != Kind.NUMBER and phrases.ROUNDS_OFF.search(part))
        )

    spans = [span.text for span in marks.marked(text, form.question)] or [marks.json_answer(text) or ""]
    if spans[0]:
        is_firm = all(reader.same(_in_mark(span, reader), answer) for span in set(spans))
        is_firm = is_firm or (form.is_list and _in_mark(", ".join(spans), reader) == answer)
        return answer if is_firm and (flat(spans[-1]) == answer or not doubts(spans[-1])) else None
    if not doubts(text) or (doubts(answer) and (form.options or form.kind == Kind.TEXT)):
        return answer
    firm = "".join(each for each in re.split(r"(?<=[.!?] )|(?<=\n)", text) if not doubts(each))
    return answer if read_reply(firm, form) == answer else None


def _read(text: str, reader: SpanReader) -> str | None:
    stated = marks.json_answer(text)
    stated = marks.other_field(text) if stated is None else stated
    if stated is not None and (text.startswith(("{", "```")) or not marks.tagged(text, "answer")):
        return None if _TWO_ANSWER_KEYS.search(text) else _in_mark(narrow(stated), reader)
    if text.startswith(('{"', '{\n"', "```json")):
        return None  # JSON that was cut off, or that has no answer
    text, question = narrow(text), reader.form.question
    turn = phrases.NEW_TURN.search(text)
    if turn and question[:30] not in text[turn.end() :] and not marks.marked(text[turn.end() :], question):
        text = text[: turn.start()]  # a model that runs on asks itself a new question, and answers that
    if re.search(r"(?i)\bif (?:yes|so)\b", question):  # the yes only leads up to the answer
        text = re.sub(r"(?i)^yes[,.]\s(?=.)", "", text)
    return _named_parts(text, reader) or _in_text(text, reader)


def _named_parts(text: str, reader: SpanReader) -> str | None:
    """A list in the form of the question's example, such as rows={5} columns={6}. The last of each part counts."""
    names = dict.fromkeys(
        re.findall(r"\b([A-Za-z]+) ?= ?\{", reader.form.question) if reader.form.is_list else ()
    )
    parts = [
        re.findall(rf"(?i)\b{name}[* ]*[=:][* ]*\\?\{{? ?(\w+)\b(?!\W{{0,3}}or\b)", text) for name in names
    ]
    return reader.exact(", ".join(each[-1] for each in parts)) if len(parts) > 1 and all(parts) else None


def _in_text(text: str, reader: SpanReader) -> str | None:
    marked = marks.marked(text, reader.form.question)
    is_bare = len(text) <= stored.MAX_LENGTH and not marked
    if is_bare and (answer := reader.bulleted(text) or reader.exact(flat(text))):
        return answer
    if is_bare and _is_several_answers(text, reader):
        return None
    if not marked and text.lower().rfind("<answer>") > text.lower().rfind("</answer>"):
        return None
    if readings := _readings(text, marked, reader):
        return _unless_taken_back(_last_word(text, readings, reader), text[readings[-1][0].end :], reader)
    if len(set(LABELLED_LINE.findall(text))) > 1 and reader.form.options:
        lines = text.split("\n")
        ticked = [line for line in lines if LABELLED_LINE.match(line) and _TICKED.search(line)]
        if len(ticked) == 1 and reader.form.kind == Kind.CHOICE and LABELLED_LINE.match(lines[-1]):
            return reader.options.by_letter(LABELLED_LINE.findall(ticked[0])[0])
        text = "\n".join(line for line in lines if not LABELLED_LINE.match(line))
    elif alone := (_short_text(text, reader) if reader.is_text else _on_its_own_line(text, reader)):
        return _unless_taken_back(alone[1], text[alone[0].end :], reader)
    if is_bare and len(text.split()) <= 5 and not _IS_SENTENCE.search(text):
        return _in_statement(re.sub(r"^\\?\{([^{},]+?)\\?\}$", r"\1", text), reader)
    has_spoken, answer = prose.read(text, reader)
    if turn := phrases.TAKES_BACK.search(text, 1):
        answer = _unless_taken_back(answer, text[turn.start() :], reader)
    return reader.read(flat(text)) if is_bare and not has_spoken and reader.is_text else answer


def _is_several_answers(text: str, reader: SpanReader) -> bool:
    """And nothing else, such as "yes no" or "4. 5."."""
    if reader.is_text or reader.form.is_list:
        return False
    parts = re.split(r"[.,;]?\s", text, maxsplit=20)
    return (
        all(reader.exact(flat(each)) for each in parts)
        and len({reader.exact(flat(each)) for each in parts}) > 1
    )


def _readings(text: str, marked: list[Span], reader: SpanReader) -> list[Reading]:
    """Each mark and statement with its answer. One that has none still cancels those before it."""
    readings: list[Reading] = []
    for span in sorted([*marked, *statements.stated(text, marked)])[-MOST_SPANS:]:
        if span.is_marked:
            readings.append((span, _in_mark(span.text, reader)))
        elif (
            marked
            and span.start > marked[-1].start
            and not phrases.FINAL.search(text, marked[-1].end, span.end)
        ):
            continue  # a remark after a mark does not replace it
        elif (answer := _in_statement(span.text, reader)) or not _is_talk(flat(span.text), reader):
            readings.append((span, answer))
    return readings


def _is_talk(said: str, reader: SpanReader) -> bool:
    """Whether what follows "the answer is" offers no answer at all, as "easy to find once we look" does."""
    if said.startswith("not "):
        return True
    is_attempt = len(said.split()) <= 5 or phrases.WITHHOLDS.search(said) or phrases.OFFERS.search(said)
    return not is_attempt and not any(each.start < 25 for each in reader.mentions(said, letters=True))


def _in_statement(said: str, reader: SpanReader) -> str | None:
    """The reason that follows an answer is no part of its span, unless the option itself has one."""
    if not reader.is_text and (answer := reader.exact(flat(said))):
        return answer
    span = statements.without_reason(said)
    return None if phrases.ALTERNATIVE.match(said, len(span)) else reader.read(flat(span))


def _in_mark(text: str, reader: SpanReader) -> str | None:
    """All that stands in a tag, a box or a JSON field is meant as the answer."""
    form, text = reader.form, text.strip()
    if text in form.options and len(text) > 1:
        return typed.parse(text, form)
    if not text or len(text) > stored.MAX_LENGTH:
        return None
    if (inner := marks.marked(text)) or phrases.STATES.search(text):
        return None if any(marks.marked(each.text) for each in inner) else _in_text(text, reader)
    said = flat(text.replace("\n", ", ") if form.is_list else text)
    if answer := reader.bulleted(text) or (reader.read(said) if reader.is_text else reader.exact(said)):
        return answer
    first = statements.first_sentence(said)
    answer = _in_statement(first, reader)
    if answer is None and re.search(rf"[A-Za-z] (?:{phrases.VERBS}) ", first):
        answer = prose.read(first, reader)[1]
    rest = said[len(first) :]
    is_contradicted = not reader.same(prose.read(rest, reader)[1] or answer, answer)
    return None if is_contradicted else _unless_taken_back(answer, rest, reader)


def _last_word(text: str, readings: list[Reading], reader: SpanReader) -> str | None:
    """The last span's answer, unless another stands beside it, or its mark is one piece of something larger."""
    last, answer = readings[-1]
    run = readings[-1:]
    for earlier, said in reversed(readings[:-1]):
        if (said is None and not earlier.is_marked) or not _are_side_by_side(text, earlier, run[0][0]):
            break
        run.insert(0, (earlier, said))
    if not all(reader.same(said, answer) for _, said in run):
        items = [said for span, said in run if said and span.is_marked and "," not in said]
        is_listed = re.fullmatch(r"(?:[\s,$\\()]|and)*[,d][\s$\\(]*", text[run[-2][0].end : last.start])
        return (
            reader.exact(", ".join(items))
            if reader.form.is_list and is_listed and len(items) == len(run)
            else None
        )
    if mentions.is_denied(text, last.start, last.end):
        return None
    return _with_its_term(text, last, answer, reader) if last.is_marked and answer else answer


def _with_its_term(text: str, mark: Span, answer: str, reader: SpanReader) -> str | None:
    """A unit or a scale that follows a mark belongs to its number. One piece of a formula is no answer."""
    if mentions.is_piece(text, mark.start, mark.end):
        return None
    if not reader.form.is_numeric:
        return answer
    said = flat(answer + text[mark.end : mark.end + 40].partition("\n")[0].replace("$", "").replace("!", "."))
    term = said[:end] if (end := next((end for _, end in mentions.terms(said)), 0)) > len(answer) else ""
    return reader.exact(term) if re.match(r" ?[^\W\d]| ?%", term[len(answer) :]) else answer


def _are_side_by_side(text: str, earlier: Span, later: Span) -> bool:
    """Whether no reasoning or revision separates them."""
    between = text[earlier.end : later.start]
    is_final = [
        bool(phrases.FINAL.search(text, max(0, each.start - 20), each.start + 6)) for each in (earlier, later)
    ]
    if phrases.TAKES_BACK.search(between) or is_final == [False, True]:
        return False
    return bool(
        phrases.OFFERS.search(between[-25:]) or phrases.NO_WORDS.fullmatch(phrases.STATES.sub("", between))
    )


def _unless_taken_back(answer: str | None, rest: str, reader: SpanReader) -> str | None:
    """The answer, unless the rest of the reply offers another beside it, replaces it or withdraws it."""
    if other := phrases.ALTERNATIVE.match(flat(rest[:200])):
        offered = statements.without_reason(other.string[other.end() :].strip())
        rivals = [each.answer for each in reader.mentions(offered, letters=True)[:1] if each.start < 12]
        if not reader.same(rivals[0], answer) if rivals else len(offered.split()) < 4:
            return None
    if not (turns := list(phrases.TAKES_BACK.finditer(rest))):
        return answer if reader.same(prose.concluded(rest, reader) or answer, answer) else None
    after = rest[turns[-1].end() :].lstrip(" ,.:;!-\n")
    has_spoken, revised = prose.read(after, reader)
    if has_spoken:
        return revised
    is_confirmed = phrases.CONFIRMS.search(after) and not phrases.DENIES.search(after)
    return answer if is_confirmed else None


def _on_its_own_line(text: str, reader: SpanReader) -> Reading | None:
    """An option, a list or a number as the last line or the first, unless the line next to it is another."""
    form, lines = reader.form, ["", *text.split("\n"), ""]
    for at, beside, end in ((-2, -3, len(text)), (1, 2, len(lines[1]))):
        line, neighbour = flat(lines[at][:MAX_SPAN]), flat(lines[beside][:MAX_SPAN])
        is_lettered = form.options and re.match(r"\(?[A-Z][.):]|\([a-z]\)|[A-Z],? (?:because|since)", line)
        if form.is_list and not form.options and not reader.is_listing(line):
            continue
        said = statements.first_sentence(line)
        answer = reader.exact(line) or (_in_statement(said, reader) if is_lettered else None)
        if answer or (is_lettered and not neighbour):
            rival = reader.exact(re.sub(r"(?i)^(?:or|maybe) ", "", neighbour))
            is_hedged = neighbour.lower() == "or" or not reader.same(rival or answer, answer)
            return Span(0, end - len(line) + len(said), said), None if is_hedged else answer
    return None


def _short_text(text: str, reader: SpanReader) -> Reading | None:
    """A text that stands apart from its explanation: after it, before it, or on the line after a colon."""
    lines = text.split("\n")
    places = [at + 1 for at, line in enumerate(lines[:-1]) if line.rstrip("*").endswith(":")]
    found = [lines[at] for at in places if len(places) == 1 and not _IS_SENTENCE.search(lines[at])]
    if len(lines) > 1 and len(lines[-1].split()) <= 3 < len(lines[-2].split()) and text[-1] not in ".!":
        found.insert(0, lines[-1])
    first = statements.first_sentence(lines[0])
    if len(first.split()) <= 3 < len(text[len(first) :].split()) and not _IS_SENTENCE.search(first):
        found += [first] * (not first.endswith(("!", ",", "?")) and not phrases.PLEASANTRY.match(first))
    said = next((each for each in found if not re.match(r"[-*•] |\d+[.)] |#|```|\|", each)), None)
    return (Span(0, text.find(said) + len(said), said), reader.read(flat(said))) if said else None
