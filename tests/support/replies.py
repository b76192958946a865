"""Stored model replies, for tests that need no server."""

from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services import responses
from pixelproof.vlm.replies import Reply


def answer(name, instances, texts, **settings):
    """Stores the evaluator's reply to each instance. None is a failed call."""
    settings = {"model": name, "provider": "imported"} | settings
    evaluator = Evaluator.objects.get_or_create(name=name, defaults=settings)[0]
    responses.store(
        [
            responses.failed(evaluator, instance, "HTTP 500")
            if text is None
            else responses.replied(evaluator, instance, Reply(text))
            for instance, text in zip(instances, texts, strict=True)
        ]
    )
    return evaluator
