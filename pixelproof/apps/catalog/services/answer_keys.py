"""Keys many instances' answers at once, so that those of a world or task can be counted together."""

from collections.abc import Sequence
from functools import cache, lru_cache

from pixelproof.answers import AnswerForm, common_key
from pixelproof.apps.catalog.models import Instance, form_of
from pixelproof.infrastructure.batches import IDS_AT_ONCE, batched

_common_key = lru_cache(maxsize=50_000)(common_key)


def answer_keys(ids: Sequence[int], kinds: Sequence[str], answers: Sequence[str]) -> list[str]:
    """Each answer's key by the form of the instance with that id, which is read only where it could matter."""
    common = list(map(_common_key, answers, kinds))
    wanted = {pk for pk, key in zip(ids, common, strict=True) if key is None}
    forms = {
        row.pk: form_of(row)
        for batch in batched(wanted, IDS_AT_ONCE)
        for row in Instance.objects.filter(pk__in=batch).values_list("pk", *Instance.FORM_FIELDS, named=True)
    }
    own_key = cache(AnswerForm.key)
    return [
        own_key(forms[pk], answer) if key is None else key
        for pk, answer, key in zip(ids, answers, common, strict=True)
    ]
