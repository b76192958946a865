import sys

import pytest

from pixelproof.apps.evaluations.models import Evaluator
from tests.support.factories import make_dataset

pytestmark = pytest.mark.django_db
SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"


def test_without_the_extra_the_message_names_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "pixelproof.vlm.local", raising=False)
    make_dataset(size=1)
    done = command("evaluate", "sample", "--model", SMOLVLM, "--local")
    assert (done.code, "'.[local]'" in done.err, Evaluator.objects.count()) == (2, True, 0)
