"""Reads what someone gave as the answer and nothing else."""

import re

_CANNOT_TELL = re.compile(
    r"(?:i ?)?(?:(?:can ?(?:no)?t|could ?no?t|unable to|impossible to|hard to) (?:tell|say|see|decide)(?: it)?"
    r"|do ?no?t know|(?:a?m )?(?:not |un)sure|(?:have )?no idea)|idk|dunno"
)


def means_cannot_tell(text: str) -> bool:
    """Whether the text is "I can't tell" in some spelling, or only question marks."""
    words = " ".join(re.sub(r"['\u2019`.!?]", "", text.casefold()).split())
    return bool(_CANNOT_TELL.fullmatch(words)) or set(text.strip()) in ({"?"}, {"\uff1f"})
