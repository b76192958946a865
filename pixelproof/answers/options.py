"""Which option a text names: by its words, its value or its letter."""

import re
from functools import lru_cache

from pixelproof.answers import equality, formulas, stored
from pixelproof.answers.asked import Asked, Kind
from pixelproof.answers.notation import plain, text_key
from pixelproof.answers.quantities import is_pair, quantity

_LETTERED = re.compile(
    r"(?i:(?:option|choice) )?[(\[]?([A-Za-z])(?:[.):\]]+,? ?(.*)|(?: - |, )(.+)| (\(.+\)))?"
)
_OPEN = Asked(Kind.TEXT)
_BETWEEN = re.compile(r"\s*(?:[,;&+\n]|\band\b)[\s,]*(?:and )?")


class Options:
    def __init__(self, options: tuple[str, ...], letters_are_positions: bool) -> None:
        self.all = options
        self.texts = [plain(option) for option in options]
        self.keys = [text_key(text) for text in self.texts]
        self.amounts = [None if re.match(r"0\d", text) else quantity(text) for text in self.texts]
        own = {key for key in self.keys if len(key) == 1 and "a" <= key <= "z"}
        # Among the options A, E and G, the letter B is a wrong reading of the image, not the second option.
        in_place = all(self.keys.index(each) == ord(each) - ord("a") for each in own)
        apart = len(own) < len(options) and not any(map(self.at, own))
        self._positions = letters_are_positions or in_place or apart
        self._own = set() if letters_are_positions else own

    def by_text(self, text: str) -> str | None:
        """For a plain text. From strict to lenient, so that options which are nearly alike stay apart."""
        given = None if re.match(r"0\d", text) else quantity(text)
        # The key ignores case, which tells mW from MW.
        keys = [
            "" if given and ours and given.unit and ours.unit != given.unit else key
            for key, ours in zip(self.keys, self.amounts, strict=True)
        ]
        for wanted, forms in ((text, self.texts), (text_key(text), keys)):
            if found := {option for option, form in zip(self.all, forms, strict=True) if form == wanted}:
                return found.pop() if len(found) == 1 else None
        if not given:
            return None
        found = {
            option
            for option, ours in zip(self.all, self.amounts, strict=True)
            if ours
            and ours.value == given.value
            and not (is_pair(ours) and ours.written != given.written)
            and (ours.unit == given.unit or not ours.unit or not given.unit)
            and (ours.rest == given.rest or (not given.rest and re.fullmatch("[a-z]{4,}", ours.rest)))
        }
        return found.pop() if len(found) == 1 else None

    def by_value(self, text: str) -> str | None:
        """As `by_text`, or else the one option that is the same formula."""
        if (option := self.by_text(text)) or not _is_worked_out(text):
            return option
        pairs = zip(self.all, self.texts, strict=True)
        found = {
            each for each, said in pairs if _is_worked_out(said) and equality.is_right(text, said, _OPEN)
        }
        return found.pop() if len(found) == 1 else None

    def at(self, letter: str) -> str | None:
        position = ord(letter.lower()) - ord("a")
        return self.all[position] if 0 <= position < len(self.all) else None

    def by_letter(self, letter: str) -> str | None:
        if letter.lower() in self._own:
            option = self.by_text(letter)
            # A capital may be a position where the options are small letters.
            is_unclear = letter.isupper() and letter.lower() in self.texts and letter not in self.texts
            return None if is_unclear and self.at(letter) not in (None, option) else option
        return self.at(letter) if self._positions else None

    def named(self, text: str) -> str | None:
        """The option that the whole of a plain text names. A letter and a text must agree."""
        lettered = _LETTERED.fullmatch(text.replace("**", ""))
        rest = lettered and plain(lettered[2] or lettered[3] or lettered[4] or "")
        if lettered and not rest:
            return self.by_letter(lettered[1])
        if option := self.by_text(text):
            return option
        if lettered and rest and (option := self.at(lettered[1])):
            if lettered[3] and len(rest) == 1 and rest.isalpha():  # "A, B" is two answers
                return None
            return option if option in (self.by_text(rest), self.by_text(rest.strip("()"))) else None
        return None

    def several(self, text: str) -> str | None:
        """The options that the whole text lists, as one answer."""
        if (parts := stored.json_list(text)) is not None:
            ways = [parts]
        else:
            text = plain(text.replace("\n", ", "))
            listed = re.sub(r"(?i)^(?:options|both) ", "", text).strip("[]{}")
            ways = [[text], listed.split(","), _BETWEEN.split(listed)]
            if re.fullmatch(r"[A-Z ,()]+|[a-z](?:[ ,]+[a-z])+|[a-h]+", listed):
                letters = re.findall(r"\w", listed)
                ways += [letters] * (len(set(letters)) == len(letters))
        for way in ways:
            chosen = [part if part in self.all else self.named(plain(part)) for part in way]
            if chosen and all(chosen):
                return stored.joined(filter(None, chosen), self.all)
        return None


def _is_worked_out(text: str) -> bool:
    return formulas.is_formula(text_key(equality.without_unit(text, _OPEN)[0]))


@lru_cache(maxsize=256)
def options_of(options: tuple[str, ...], letters_are_positions: bool = False) -> Options:
    return Options(options, letters_are_positions)
