"""The span of a reply that never says "the answer is": in its conclusion, or the sentence that echoes the question."""

import re
from functools import lru_cache

from pixelproof.answers.asked import Asked, stems
from pixelproof.answers.quantities import unit_named
from pixelproof.answers.replies import mentions, phrases, statements
from pixelproof.answers.replies.mentions import Mention
from pixelproof.answers.replies.spans import SpanReader, flat

_ITEM = re.compile(r"\s*(?:[-*•] |\d{1,2}[.)] |\|)")
_LINKS = re.compile(
    rf"(?i)(?:\b(?:{phrases.VERBS}|it's|total of|equal to)|[=≈:是为])"
    r"(?: (?:approximately|about|around|roughly|only|exactly|a total of|the|an?|in|at|still|\w+ly))* ?$"
)
_VERB = re.compile(
    rf"(?<!that )(?<!which )(?<!who )\b(?:(?:appears?|seems?) to )?(?:{phrases.VERBS})(?: \w+(?:ed|wn|en) as)?:? "
    r"|(?<=[Ii]t) looks (?!like)|(?<=[Ii]t)'s |: "
)
_REASON = re.compile(
    r"(?i),? (?:because|since|as (?:it|the|there)|which|that|while|whereas|with|out of)\b| \((?=[a-z\d])"
    r"|(?<=[a-z]): (?=\d+ \D+\d)|, at (?=\d)"
)
_QUOTES = re.compile(r"The \w+ (?:reads|says|shows):? ")
_SOURCE = re.compile(
    r"(?i)^(?:(?:based on|according to|looking at|from|in) the \w+, |i (?:think|believe) |.*, so )"
)
_ASIDE = re.compile(r", (?:with an?|followed by) ")
_UNSOLVED = re.compile(r"[^=]*(?:\d[a-z]|\b[a-z] ?[-+^] ?\d+) ?= ?")  # "2x = ", which is no value of x yet
_BOLD = re.compile(r"\*\*([^*:]+)\*\*(?!:)")
_TOTAL_ROW = re.compile(r"(?i)\|[ *]*total[ *:]*\|([^|]+)\|")
_COUNTED = re.compile(r"(?i)\bhow many (?:[a-z]+ ){0,3}?([a-z]{2,}[^\Wisu])s\b")
_ANYTHING = ("object", "item", "thing", "shape", "animal", "vehicle")
_IN_YEAR = re.compile(r"\b[Ii]n ((?:19|20)\d\d)\b")
_POLES = (
    re.compile(r"(?i)\b(?:highest|largest|greatest|biggest|(?<!at )most|maximum|peak\w*|longest|tallest)\b"),
    re.compile(r"(?i)\b(?:lowest|smallest|(?<!at )least|fewest|minimum|shortest)\b"),
)
_AT_EACH_END = 12  # sentences that are looked at


def read(text: str, reader: SpanReader) -> tuple[bool, str | None]:
    """Whether the text speaks of any answer, and the one that it stands by."""
    text = re.sub(r"(?s)```.*?```", "", text).strip()
    pieces = phrases.SENTENCE_END.split(re.sub(r"(?m)^(\s*\d{1,2})\. ", r"\1) ", text))
    pieces = [
        each.strip() for each in pieces if re.search(r"\w", each) and not phrases.PLEASANTRY.match(each)
    ]
    del pieces[_AT_EACH_END:-_AT_EACH_END]
    sentences = [each for each in pieces if len(each) <= statements.MAX_SPAN]
    if not sentences or is_cut_off(text) or phrases.LEAVES_OPEN.match(pieces[-1]):
        return False, None
    if doubts := [at for at, each in enumerate(sentences) if phrases.WITHHOLDS.search(each)]:
        sentences = [each for each in sentences[doubts[-1] + 1 :] if phrases.CONCLUDES.match(each)]
    if not sentences:
        return False, None
    if reader.yes_and_no:
        said, *later = (reader.yes_or_no(_without_lead(flat(each))) for each in sentences)
        if said and set(later) <= {None, said}:
            return True, said
    if not reader.form.options and (total := _TOTAL_ROW.fullmatch(sentences[-1])):
        return True, reader.exact(flat(total[1]))
    for sentence in _likeliest(sentences, reader):
        has_spoken, answer = _in_sentence(sentence, reader)
        if has_spoken:
            return True, None if answer and _has_rival(sentence, answer, sentences, reader) else answer
    return False, None


def concluded(text: str, reader: SpanReader) -> str | None:
    """The count that the last sentence firmly arrives at, if any."""
    last = phrases.SENTENCE_END.split(text.strip())[-1][: statements.MAX_SPAN]
    is_firm = re.match(
        r"(?i)\W*(?:however|but|so|thus|therefore)\b(?!.*\b(?:if|would|could|may|might)\b)", last
    )
    is_to_the_point = (
        is_firm
        and reader.form.asks_count
        and (re.search(" (?:total|correct|actual) ", last) or _echoes(last, reader))
    )
    return _in_sentence(last, reader)[1] if is_to_the_point and not reader.form.options else None


def is_cut_off(text: str) -> bool:
    """Whether the text stops in the middle of a sentence."""
    line = text.rstrip().rpartition("\n")[2][-300:]
    if re.search(
        r"(?:[,:=+(]|\.\.\.|…|\b(?:[Tt]he|an|and|[Bb]ut|[Ss]o|is|are|of|to|that|then|we|[Ll]et me|which|or))$",
        line,
    ):
        return True
    is_ended = re.search(r"[.!?。)\]*$`|\"°%}\d]$|\d ?\S+$", line) or _ITEM.match(line)
    return not is_ended and len(line.split()) > 3 and bool(re.search(r"[.!?]\s", text))


def _likeliest(sentences: list[str], reader: SpanReader) -> list[str]:
    """The sentences that may hold the answer, the most telling first."""
    first, last = sentences[0], sentences[-1]
    echoes = [each for each in sentences if _echoes(each, reader) and not _ITEM.match(each)]
    bold = [each for each in sentences if _BOLD.search(each) and not _ITEM.match(each)]
    closing = [each for each in sentences[-3:] if phrases.CONCLUDES.match(each)][-1:]
    found = [*(each for each in closing if each in echoes), *bold[-1:], *closing]
    ends = [each for each in (last, first) if each in echoes]
    if reader.is_text:  # any sentence completes to some text, so the closest echo decides
        ends = sorted(
            echoes, key=lambda each: -len(stems(_VERB.split(each)[0]) & stems(reader.form.question))
        )
    found += [*ends, *reversed(echoes)]
    found += [last] * (not _ITEM.match(last) or "=" in last)
    found += [first] * (bool(reader.form.options) or reader.is_text or len(sentences) <= 3)
    leading_on = [each for each in found if each.endswith(":") or phrases.SUPPOSES.match(each)]
    return [
        each
        for each in dict.fromkeys(found)
        if each[-1] != "?" and (each not in leading_on or each in echoes + bold)
        if not _is_about_another(each, reader.form.question)
    ]


def _is_about_another(sentence: str, question: str) -> bool:
    """Whether it tells of another year than the one asked about, or of the lowest in place of the highest."""
    years, asked_years = (set(_IN_YEAR.findall(each)) for each in (sentence, question))
    if years and asked_years and not years & asked_years and not re.search(r"(?i)year|when", question):
        return True
    said, asked = ([bool(pole.search(each)) for pole in _POLES] for each in (sentence, _asking(question)))
    return said[0] != said[1] and said == asked[::-1] and not phrases.CONCLUDES.match(sentence)


def _echoes(sentence: str, reader: SpanReader) -> bool:
    said, question = stems(sentence), reader.form.question
    shared = len(said & stems(question))
    return shared > 0 and shared >= min(len(said) / 2, len(stems(_asking(question) or question)) * 0.6)


@lru_cache(maxsize=16)
def _asking(question: str) -> str:
    """The sentence that asks, without the instructions around it."""
    return "".join(re.findall(r"(?<![^.?\n])[^.?\n]+\?", question[-600:])[-1:])


def _without_lead(sentence: str) -> str:
    lead = phrases.CONCLUDES.match(sentence) or phrases.TAKES_BACK.match(sentence)
    return sentence[lead.end() :].lstrip(", ") if lead else sentence


def _has_rival(sentence: str, answer: str, sentences: list[str], reader: SpanReader) -> bool:
    """Whether the reply says the very same thing of another answer, as in "It is 3. It is 4."."""

    def shape(each: str) -> str:
        return re.sub(r"\d+|\S+$", "", each)

    alike = [
        each for each in sentences if each != sentence and shape(each) == shape(sentence) and "=" not in each
    ]
    return any((said := _in_sentence(each, reader)[1]) and not reader.same(said, answer) for each in alike)


def _in_sentence(sentence: str, reader: SpanReader) -> tuple[bool, str | None]:
    form, text = reader.form, flat(sentence[item.end() :] if (item := _ITEM.match(sentence)) else sentence)
    if reader.yes_and_no:
        said = reader.yes_or_no(_without_lead(text)) or _restated(text, reader)
        if said or not form.options:
            return bool(said), said
    if form.is_list or (reader.is_text and not form.asks_count):
        span = _completion(_without_lead(text), reader)
        return span is not None, span and reader.read(span)
    found = reader.mentions(text)
    places = [
        at for at, each in enumerate(found) if each.answer or not form.options or _is_linked(text, each)
    ]
    stressed = [flat(each) for each in _BOLD.findall(sentence)]
    if len(stressed) == 1 and (start := text.find(stressed[0])) >= 0:
        places = [
            at for at in places if found[at].start < start + len(stressed[0]) and start < found[at].end
        ] or places
    counted = noun[1].lower() if (noun := _COUNTED.search(form.question[-600:])) else ""
    if not places:
        nothing = rf"(?i)there (?:are|is) no (?:[a-z]+ ){{0,2}}{counted}s?(?: (?:in|at all|visible|shown)\b[a-z ]*)?"
        return (True, reader.exact("0")) if counted and re.fullmatch(nothing, text) else (False, None)
    at = _chosen(text, found, places, counted, reader)
    return True, found[at].answer if at is not None and mentions.stands(text, found, at, form) else None


def _is_linked(text: str, mention: Mention) -> bool:
    return bool(_LINKS.search(text[max(0, mention.start - 50) : mention.start]))


def _chosen(
    text: str, found: list[Mention], places: list[int], counted: str, reader: SpanReader
) -> int | None:
    """Which of a sentence's mentions is its point: not one that it denies, explains with or was given."""
    places = [at for at in places if not re.search(r"(?:not|n't|than) $", text[: found[at].start])] or places
    nouns = {at: word[1] for at in places if (word := re.match(r" ([a-z]{3,})", text[found[at].end :]))}
    if counted and any(word.startswith(counted) for word in nouns.values()):  # "6 faces and 12 edges"
        places = [at for at in places if nouns.get(at, counted).startswith(counted)]
    elif counted not in (*_ANYTHING, "") and all(
        _counts_another(nouns.get(at, ""), reader.form) for at in places
    ):
        return None
    if (reason := _REASON.search(text, found[places[0]].end)) and "=" not in text[reason.end() :]:
        places = [at for at in places if found[at].start < reason.start()]
    if turn := list(re.finditer(r"\b(?:but|however|so)\b", text))[-1:]:  # "Most have 6, but this has 7"
        later = [at for at in places if found[at].start > turn[0].start()]
        if not later and re.match(r"but (?:it is|it's) (?:really |actually )?an? ", text[turn[0].start() :]):
            return None
        places = later or places
    linked = [at for at in places if _is_linked(text, found[at])]
    if linked and re.search(r"[=≈] ?$", text[: found[linked[-1]].start]):
        return None if _UNSOLVED.fullmatch(text, 0, found[linked[-1]].start) else linked[-1]
    if reader.form.options:
        if len({found[at].answer for at in places}) == 1:
            return places[0]
        return (
            linked[-1]
            if len(linked) == 1 or (linked and re.match(r"(?i)given|since|as\b|because", text))
            else None
        )
    if (
        counted
        and len(places) > 1
        and re.search(r" and $", text[: found[places[1]].start])
        and places[-1] not in linked
    ):
        return None  # "4 on the left and 3 on the right" gives parts
    given = set(re.findall(r"\d+(?:\.\d+)?", reader.form.question))
    new = [at for at in places if found[at].answer not in given]
    ends_it = found[places[-1]].end > len(text) - 12
    for kept in ([at for at in linked if at in new], linked[-1:] * ends_it, new, linked):
        if kept:
            return kept[-1] if kept[-1] in linked or len({found[at].answer for at in kept}) == 1 else None
    return places[0] if len(places) == 1 else None


def _counts_another(word: str, form: Asked) -> bool:
    return word.endswith("s") and not (
        form.supplies(word) or unit_named(word) or re.fullmatch(phrases.VERBS, word)
    )


def _restated(text: str, reader: SpanReader) -> str | None:
    """ "Red is not less than Blue" answers "Is Red less than Blue?"."""
    question = _asking(reader.form.question)
    asked, said = ([stem for word in each.split() for stem in stems(word)] for each in (question, text))
    in_order = iter(said)
    if (
        not asked
        or not all(word in in_order for word in asked)
        or not reader.yes_and_no
        or phrases.DENIES.search(question)
    ):
        return None
    if re.search(
        r"(?i)\b(?:if|whether|or|may|might|could|to determine|need|asks?|asking|almost|nearly)\b", text
    ):
        return None
    return reader.yes_and_no[bool(phrases.DENIES.search(_REASON.split(text)[0]))]


def _completion(text: str, reader: SpanReader) -> str | None:
    """The span that completes the question's own words: "green", of "The door is green in colour"."""
    form = reader.form
    for verb in _VERB.finditer(text, 1):
        subject, rest = text[: verb.start()], statements.without_reason(text[verb.end() :])
        is_denied = phrases.DENIES.search(subject) and not phrases.DENIES.search(form.question)
        if is_denied or phrases.SETS_ASIDE.search(subject):
            return None
        subject = _SOURCE.sub("", subject)
        rest = _ASIDE.split(rest, maxsplit=1)[0]
        if form.is_list:
            if reader.is_listing(rest):
                return rest
        elif (
            form.supplies(rest)
            and 0 < len(stems(subject) - stems(form.question) or stems(subject)) <= 3
            and len(stems(rest)) > (form.supplies(subject) or " or " in form.question)
        ):
            return subject.strip()  # "Ridge has the lowest error"
        elif form.supplies(subject) or _echoes(subject, reader) or _QUOTES.fullmatch(text[: verb.end()]):
            return _trimmed(rest, form)
    return None


def _trimmed(span: str, form: Asked) -> str:
    """Without the question's own words on either side, as in "holding a bat in the picture"."""
    span = re.sub(
        r"^(?:(?:clearly|likely|probably|simply|actually|called|named|titled) )+|(?<=[a-z])!$", "", span
    )
    verb = re.match(r"(\w+(?:ing|ed|en)|made of) ", span)
    if verb and form.supplies(verb[1]) and " or " not in form.question:
        span = span[verb.end() :]
    for place in re.finditer(r",? (?:in|on|at|of|for|from|with|shown|visible|here)\b", span):
        if form.supplies(re.sub(r"\bcolou?r\b", "", span[place.start() :])):
            return flat(span[: place.start()])
    return flat(span)
