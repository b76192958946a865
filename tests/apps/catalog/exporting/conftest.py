import io

import pytest
from PIL import Image

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.catalog.services.images import store_image
from tests.support.factories import make_instance


@pytest.fixture
def awkward(db):
    """A dataset named "d" of what formats tend to spoil."""
    dataset = Dataset.objects.create(name="d", licence="CC BY 4.0", credit='A "lab",\net al.')
    clear = io.BytesIO()
    Image.new("RGBA", (3, 2), (200, 0, 0, 90)).save(clear, "WEBP", lossless=True)
    image = store_image(data=clear.getvalue())
    for answer in ("007", "1.10", "None", "['a']", "B", "=1+1"):
        make_instance(dataset, options=[], answer=answer, answer_kind="text", task="../open")
    make_instance(dataset, key="../../ü~2", image=image, question='Tab\t"quote"\nline\u2028 \\n 字?')
    make_instance(
        dataset, image=image, options=["B", "A", "NA", "1, 2"], answer="A", extra={"n": [1.5, None]}
    )
    make_instance(
        dataset, options=["1", "0"], answer="0", seed=2**40, difficulty=2, scene='{"z": 1, "a": 0.1}'
    )
    make_instance(dataset, options=[], answer="3", answer_kind="set", profile="p", scene_key="s", family="f")
    make_instance(
        dataset, images=3, question="<image 3>?", options=["<image 1>", "<image 2>"], answer="<image 2>"
    )
    make_instance(dataset, images=0, options=["x", "", "007", "N/A"], answer="007")
    make_instance(dataset, options=["a, b", "c", "d"], answer='["a, b", "d"]', answer_kind="multiple")
    number = {"options": [], "answer_kind": "number", "unit": "cm", "precision": 0, "tolerance": 0.05}
    make_instance(dataset, images=2, answer="3", accepted_answers=["3", "3", "7/2"], **number)
    return dataset


@pytest.fixture
def export(command, tmp_path):
    def export(format, dataset="d", out="out", *more):
        finished = command("export", dataset, "--format", format, "--out", tmp_path / out, *more)
        assert finished.code == 0, finished.err
        return tmp_path / out

    return export


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "source").mkdir()
    return folder
