from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services import responses
from pixelproof.vlm.replies import Reply
from tests.support.factories import make_dataset, make_instance


def test_answers_are_typeset_and_escaped_once(organiser):
    dataset, model = make_dataset(size=0), Evaluator.objects.create(name="simulated")
    for answer in ("a<b", "$x^2$"):
        instance = make_instance(dataset, options=[answer, "other"], answer=answer)
        responses.store([responses.replied(model, instance, Reply(answer, "stop"))])
    page = organiser.get("/admin/evaluations/response/").text
    assert "a&lt;b" in page and "&amp;lt;" not in page and "a<b" not in page
    assert page.count("<math") == 2
