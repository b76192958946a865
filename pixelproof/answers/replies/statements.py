"""Finds the spans that a reply states as its answer: "The answer is 4", or "Option B is correct"."""

import re
from collections.abc import Iterator

from pixelproof.answers.replies import phrases
from pixelproof.answers.replies.marks import MOST_SPANS, Span

MAX_SPAN = 600
LABELLED_LINE = re.compile(r"(?m)^[-*• ]*(?:Option )?\(?([A-Z])(?:\**[.):]|\** \(| - )")
_GAP = re.compile(r"(?:[\s:]|[*#]+(?=[\s:]|$)|\$\$|\\\[)*")
_NOT_OURS = re.compile(r"(?i)\b(?:wrong|incorrect|possible|your|an|no|each|tempting|usual) $")
_LEADS_ON = re.compile(
    r"(?i)as follows|(?:based|obtained|found|derived|determined|calculated) (?:on|by|from)\b"
)
_REASON = re.compile(
    r"[,;]? \(?(?:because|since(?! \d)|as (?:it|the|there|shown|seen|indicated|stated)|based on|according to)\b"
    r"|, (?:which(?! is (?:wrong|incorrect))|so|as|meaning|making|corresponding|i\.e)\b"
    r"|, not (?!sure|really|quite)(?=\w+\.?$)|, I (?:think|believe)\.?$"
)


def stated(text: str, marked: list[Span]) -> Iterator[Span]:
    """Leaves out a statement that only leads up to a mark, or to a list of the options, or that is supposed."""
    leads = list(phrases.STATES.finditer(text))[-MOST_SPANS:]
    for lead, limit in zip(leads, [*(each.start() for each in leads[1:]), len(text)], strict=False):
        start = gap.end() if (gap := _GAP.match(text, lead.end())) else lead.end()
        line, following, *_ = [*text[start : min(limit, start + MAX_SPAN)].split("\n"), ""]
        said, before = first_sentence(line), _sentence_before(text, lead.start())
        if any(lead.start() < mark.end and mark.start <= start + min(len(line), 40) for mark in marked):
            continue
        if text[start - 1] == "\n" and LABELLED_LINE.match(line) and LABELLED_LINE.match(following):
            continue
        if phrases.SUPPOSES.match(before) and (len(leads) > 1 or phrases.WITHHOLDS.search(text, lead.end())):
            continue
        if not _NOT_OURS.search(before) and not _LEADS_ON.match(said):
            yield Span(lead.start(), start + len(said), said.removesuffix("$$"), False)
    for tail in list(phrases.STATES_AFTER.finditer(text))[-MOST_SPANS:] if not marked else ():
        subject = _sentence_before(text, tail.start())
        said = re.split(r"^\W*\w+, |\b(?:so|that|think|this|which|it|what) ", subject, flags=re.IGNORECASE)[
            -1
        ]
        named = re.search(r"(?:(?i:option|choice) \(?[A-Z]\b|\([A-Z]\)).*", subject)
        if phrases.SUPPOSES.match(subject) or phrases.DENIES.search(subject):
            continue
        if named or 0 < len(said.split()) < 5:
            said = named[0] if named and not phrases.OFFERS.search(subject) else said
            yield Span(tail.start() - len(subject), tail.end(), said.strip(" ,"), False)


def first_sentence(line: str) -> str:
    """A full stop ends it only if a sentence follows, since names have full stops too."""
    for end in phrases.SENTENCE_END.finditer(line):
        rest = line[end.end() :]
        is_sentence = len(rest.split()) > 2 - rest.endswith((".", "!")) and not re.match("[a-z(]", rest)
        if is_sentence or phrases.TAKES_BACK.match(rest) or phrases.ALTERNATIVE.match(rest):
            return line[: end.start()]
    return line


def without_reason(line: str) -> str:
    """The first sentence, up to the reason that it gives."""
    return _REASON.split(first_sentence(line), maxsplit=1)[0]


def _sentence_before(text: str, end: int) -> str:
    return re.split(r"\n|(?<!\b[A-Z])[.!?] ", text[max(0, end - 200) : end])[-1]
