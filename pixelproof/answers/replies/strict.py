"""`--scoring strict`, the published protocol. Prose is never searched."""

import re
from collections.abc import Sequence

from pixelproof.answers.notation import bare
from pixelproof.answers.replies import marks
from pixelproof.answers.stored import MAX_LENGTH, parse

_LEAD = re.compile(r"(?i)[*_]*(?:the )?(?:final |correct )?answer(?: is\b:?|[*_]*:)(?:[*_]+ )?(.+)")


def read(reply: str, kind: str, options: Sequence[str] = ()) -> str | None:
    """The answer in the reply's last <answer> tag, its JSON, a closing "Answer: ...", or all of it."""
    if reply in options:
        return reply
    reply = marks.without_thoughts(reply).strip()
    stated = marks.json_answer(reply)
    if stated is not None and reply.startswith(("{", "```")) and reply.endswith(("}", "```")):
        reply = stated  # a tag that the rationale only mentions must not outrank it
    if tags := marks.tagged(reply, "answer"):
        return parse(tags[-1].text, kind, options)
    if stated is not None:
        return parse(stated, kind, options)
    for ending in (reply.rpartition("\n")[2], reply):
        if len(ending) <= MAX_LENGTH and (lead := _LEAD.fullmatch(bare(ending))):
            return parse(lead[1], kind, options)
    return parse(reply, kind, options)
