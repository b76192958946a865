"""The answer of a reply that never says "the answer is": its conclusion, or the sentence that echoes the question."""

import re

from pixelproof.answers import phrases
from pixelproof.answers.mentions import Mention, Mentions, flat

_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=\d[.!?])\s+(?=[A-Z])|(?<=[。])|\n")
_ITEM = re.compile(r"\s*(?:[-*•] |\d{1,2}[.)] |\|)")
_LINKS = re.compile(
    r"(?i)(?:\b(?:is|it's|are|was|were|be|equals?|get|gives?(?: us)?|leaves|has|have|contains|total of|equal to)"
    r"|[=≈:是为])"
    r"(?: (?:approximately|about|around|roughly|only|exactly|a total of|the|an?|in|at|still|\w+ly))* ?$"
)
_REASON = re.compile(
    r"(?i),? (?:because|since|as (?:it|the|there)|which|while|whereas|with|out of)\b| \((?=[a-z\d])"
    r"|(?<=[a-z]): (?=\d+ \D+\d)"
)
_TOTAL_ROW = re.compile(r"(?i)\|[ *]*total[ *:]*\|([^|]+)\|")
_COUNTED = re.compile(r"(?i)\bhow many (?:[a-z]+ ){0,3}?([a-z]{2,}[^\Wisu])s\b")
_SMALL = (
    "a an the is are was were be do does did has have of in on at to for what which how many much there "
    "this that it its and or by with as from image picture figure shown based answer question you can "
)
_SMALL_WORDS = frozenset(_SMALL.split())
_AT_EACH_END = 12  # sentences that are looked at
_MAX_SENTENCE = 600


def read(text: str, mentions: Mentions) -> str | None:
    text = re.sub(r"(?s)```.*?```", "", text).strip()
    pieces = [piece.strip() for piece in _SENTENCE_END.split(re.sub(r"(?m)^(\s*\d{1,2})\. ", r"\1) ", text))]
    pieces = [piece for piece in pieces if re.search(r"\w", piece) and not phrases.PLEASANTRY.match(piece)]
    if not pieces or is_cut_off(text):
        return None
    if len(pieces) > 2 * _AT_EACH_END:
        pieces = pieces[:_AT_EACH_END] + pieces[-_AT_EACH_END:]
    sentences = [piece for piece in pieces if len(piece) <= _MAX_SENTENCE]
    if not sentences or phrases.WITHHOLDS.search(pieces[-1]) or _offers_another(pieces[-1]):
        return None
    if phrases.GOES_ON.match(pieces[-1]):
        return None
    asked = _words(mentions.form.question)
    concluding = [each for each in sentences if phrases.CONCLUDES.match(each)]
    if phrases.WITHHOLDS.search(text):
        last_doubt = max(
            (at for at, each in enumerate(sentences) if phrases.WITHHOLDS.search(each)), default=0
        )
        sentences = concluding = [each for each in sentences[last_doubt + 1 :] if each in concluding]
    if not sentences:
        return None
    if said := mentions.yes_or_no(flat(sentences[0])):
        later = {mentions.yes_or_no(_without_lead(flat(each))) for each in sentences[1:]} - {None, said}
        if not later:
            return said
    if mentions.is_numeric and (total := _TOTAL_ROW.fullmatch(sentences[-1])):
        return mentions.whole(flat(total[1]))
    echoes = [each for each in sentences if _echoes(each, asked) and not _ITEM.match(each)]
    bold = [each for each in sentences if re.search(r"\*\*[^*:]+\*\*(?!:)", each) and not _ITEM.match(each)]
    closing = [each for each in concluding[-1:] if each in sentences[-3:]]
    likeliest = [*(each for each in closing if each in echoes), *bold[-1:], *closing]
    likeliest += [*(each for each in (sentences[-1], sentences[0]) if each in echoes), *reversed(echoes)]
    if not _ITEM.match(sentences[-1]) or "=" in sentences[-1]:
        likeliest.append(sentences[-1])
    if mentions.form.options or len(sentences) <= 3:
        likeliest.append(sentences[0])
    for sentence in dict.fromkeys(likeliest):
        leads_on = sentence.endswith(":") or phrases.SUPPOSES.match(sentence)
        if sentence.endswith("?") or (leads_on and sentence not in echoes + bold):
            continue
        has_spoken, answer = _in_sentence(sentence, mentions, asked)
        if has_spoken:
            return None if answer and _has_rival(sentence, answer, sentences, mentions) else answer
    return None


def is_cut_off(text: str) -> bool:
    """Whether the text stops in the middle of a sentence."""
    line = text.rstrip().rpartition("\n")[2][-300:]
    if re.search(
        r"(?i)(?:[,:=+(]|\.\.\.|…|\b(?:the|an|and|but|so|is|are|of|to|that|then|we|let me|which|or))$", line
    ):
        return True
    is_ended = re.search(r"[.!?。)\]*$`|\"°%}\d]$|\d ?\S+$", line) or _ITEM.match(line)
    return not is_ended and len(line.split()) > 3 and bool(re.search(r"[.!?]\s", text))


def _without_lead(sentence: str) -> str:
    lead = phrases.CONCLUDES.match(sentence) or re.match(
        r"(?i)(?:\W*(?:wait|actually|sorry|oops)\b)+", sentence
    )
    return sentence[lead.end() :] if lead else sentence


def _counted(mentions: Mentions) -> str:
    """What a "how many" question counts, in the singular."""
    found = _COUNTED.search(mentions.form.question[-600:])
    return found[1].lower() if found else ""


def _offers_another(sentence: str) -> bool:
    return bool(
        re.match(
            r"(?i)\W*(?:or|maybe|perhaps|alternatively|(?:but |however, )?it (?:could|might|may))\b", sentence
        )
    )


def _has_rival(sentence: str, answer: str, sentences: list[str], mentions: Mentions) -> bool:
    """Whether the reply says the very same thing of another answer, as in "It is 3. It is 4."."""

    def apart(each: str) -> tuple[str, str]:
        text = flat(each)
        last = mentions.within(text)[-1:]
        return (text[: last[0].start] + text[last[0].end :], last[0].answer) if last else (text, answer)

    alike = [apart(each) for each in sentences if each != sentence and abs(len(each) - len(sentence)) < 20]
    return any(shape == apart(sentence)[0] and not mentions.same(said, answer) for shape, said in alike)


def _words(text: str) -> list[str]:
    found = re.findall(r"[^\W_]+", text[-1000:].lower())
    return [word.removesuffix("s") for word in found if word not in _SMALL_WORDS]


def _echoes(sentence: str, asked: list[str]) -> bool:
    said = set(_words(sentence))
    shared = len(said.intersection(asked))
    return shared > 0 and shared >= min(len(said) / 2, len(set(asked)) * 0.6)


def _in_sentence(sentence: str, mentions: Mentions, asked: list[str]) -> tuple[bool, str | None]:
    """Whether the sentence speaks of any answer, and the one that it stands by."""
    text = flat(_ITEM.sub("", sentence, count=1) if _ITEM.match(sentence) else sentence)
    stressed = [flat(each) for each in re.findall(r"\*\*([^*:]+)\*\*(?!:)", sentence)]
    if mentions.yes_and_no:
        said = mentions.yes_or_no(_without_lead(text)) or _restated(text, mentions)
        if said or not mentions.form.options:
            return bool(said), said
    if mentions.is_list or not (mentions.form.options or mentions.is_numeric):
        return _after_the_verb(text, stressed, mentions, asked)
    found = mentions.within(text)
    places = list(range(len(found)))
    if len(stressed) == 1 and (start := text.find(stressed[0])) >= 0:
        places = [at for at in places if start <= found[at].start < start + len(stressed[0])] or places
    if not places:
        noun = _counted(mentions)
        nothing = (
            rf"(?i)there (?:are|is) no (?:[a-z]+ ){{0,2}}{noun}s?(?: (?:in|at all|visible|shown)\b[a-z ]*)?"
        )
        return (True, mentions.whole("0")) if noun and re.fullmatch(nothing, text) else (False, None)
    at = _chosen(text, found, places, mentions)
    return True, found[at].answer if at is not None and mentions.stands(text, found, at) else None


def _chosen(text: str, found: list[Mention], places: list[int], mentions: Mentions) -> int | None:
    """Which of a sentence's mentions is its point: not one that it denies, explains with or was given."""

    def narrowed(kept: list[int]) -> list[int]:
        return kept or places

    places = narrowed([at for at in places if not re.search(r"(?:not|n't|than) $", text[: found[at].start])])
    nouns = {
        at: word[1] for at in places if (word := re.match(r" ([a-z]{2,}[^\Wisu])s\b", text[found[at].end :]))
    }
    if (noun := _counted(mentions)) in nouns.values():  # "6 faces and 12 edges"
        places = [at for at in places if nouns.get(at, noun) == noun]
    if (reason := _REASON.search(text, found[places[0]].end)) and "=" not in text[reason.end() :]:
        places = narrowed([at for at in places if found[at].start < reason.start()])
    linked = [at for at in places if _LINKS.search(text[max(0, found[at].start - 50) : found[at].start])]
    if mentions.form.options:
        if len({found[at].answer for at in places}) == 1:
            denied = re.match(
                r"\)? (?:is|are) (?:not|wrong|incorrect)|\)? (?:isn|can|doesn)'t",
                text[found[places[0]].end :],
            )
            return None if denied else places[0]
        return (
            linked[-1]
            if len(linked) == 1 or (linked and re.search(r"(?i)=|^(?:given|since|as|because)\b", text))
            else None
        )
    if linked and re.search(r"[=≈] ?$", text[: found[linked[-1]].start]):
        return linked[-1]
    given = set(re.findall(r"\d+(?:\.\d+)?", mentions.form.question))
    new = [at for at in places if found[at].answer not in given]
    for kept in (
        [at for at in linked if at in new],
        linked[-1:] if found[places[-1]].end > len(text) - 12 else [],
        new,
        linked,
    ):
        if kept:
            return kept[-1] if kept[-1] in linked or len({found[at].answer for at in kept}) == 1 else None
    return places[0] if len(places) == 1 else None


def _restated(text: str, mentions: Mentions) -> str | None:
    """ "Red is not less than Blue" answers "Is Red less than Blue?"."""
    question = re.findall(r"[^.?\n]+\?", mentions.form.question[-600:])
    asked = _words(question[-1]) if question else []
    said = iter(_words(text))
    if len(asked) < 2 or not all(word in said for word in asked) or not mentions.yes_and_no:
        return None
    if re.search(r"(?i)\b(?:if|whether|or|may|might|could|to determine|need|asks?|asking)\b", text):
        return None
    if phrases.DENIES.search(question[-1]):
        return None
    return mentions.yes_and_no[bool(phrases.DENIES.search(_REASON.split(text)[0]))]


def _after_the_verb(
    text: str, stressed: list[str], mentions: Mentions, asked: list[str]
) -> tuple[bool, str | None]:
    """A list or a short text: what is stressed or quoted, or what completes the question's own words."""
    marked = stressed or re.findall(r'"([^"]{1,100})"', text)
    marked = [each for each in marked if each.lower() not in mentions.form.question.lower() or len(each) < 3]
    if len(marked) == 1 and not phrases.DENIES.search(text) and not re.search(r"(?i)\b(?:or|either)\b", text):
        return True, mentions.opening(marked[0])
    if not mentions.is_list and (lead := re.match(r"(?i)(?:it|this|that)(?:'s| is) (?=(?-i:[A-Z]))", text)):
        return True, mentions.opening(text[lead.end() :].rstrip("!"))
    for verb in re.finditer(r"\b(?:is|are|was|were|says|reads)\b:?|:", text):
        subject, rest = text[: verb.start()], text[verb.end() :].strip()
        if mentions.is_list and not re.search(r"\b[a-z]{3,}\b(?<!and)(?<!none)(?<!then)", rest):
            return True, mentions.opening(rest)
        if not mentions.is_list and _echoes(subject, asked) and not phrases.DENIES.match(rest):
            return True, mentions.opening(rest)
    return False, None
