"""Invented rows in the layout of each benchmark that has a built-in recipe."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image

from tests.support.factories import png
from tests.support.importing import write_rows

PICTURE = object()  # stands for an image: a file's content, or a cell of Parquet
LETTERS = list("ABCDEFGH")
MATRIX = "Which of the lettered panels completes the matrix?"
VOTES = ["teal"] * 8 + ["blue"] * 2


class Layout(NamedTuple):
    recipe: str
    files: dict
    rows: list  # each instance's id, question, options, answer and number of images
    metric: str = "accuracy"


def panels(shape=(16, 160, 160)):
    """Panel n is all of the grey 10 n."""
    return np.repeat(np.arange(0, 160, 10, dtype=np.uint8), 160 * 160).reshape(shape)


def build(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is PICTURE:
            path.write_bytes(png())
        elif path.suffix == ".npz":
            np.savez(path, **content)
        else:
            write_rows(path, _with_pictures(content))
    return folder


def _with_pictures(cell):
    if isinstance(cell, list):
        return [_with_pictures(each) for each in cell]
    if isinstance(cell, dict):
        return {name: _with_pictures(each) for name, each in cell.items()}
    if isinstance(cell, np.ndarray):
        Image.fromarray(cell).save(file := io.BytesIO(), "PNG")
        return {"bytes": file.getvalue(), "path": None}
    return {"bytes": png(), "path": None} if cell is PICTURE else cell


def _row(columns, *cells):
    return dict(zip(columns.split(), cells, strict=True))


def _cvbench(idx, source):
    prompt = "How many? Select from the following choices.\n(A) 2\n(B) 1"
    columns = "idx type task source image question prompt choices answer"
    return _row(columns, idx, "2D", "Count", source, PICTURE, "How many?", prompt, ["2", "1"], "(B)")


def _naturalbench(index, kind, questions, keys):
    columns = "Index Question_Type Image_0 Image_1 Question_0 Question_1"
    columns += " Image_0_Question_0 Image_1_Question_0 Image_0_Question_1 Image_1_Question_1"
    return _row(columns, index, kind, PICTURE, PICTURE, *questions, *keys)


def _pope(label):
    return [_row("question_id image text label", 1, "c.jpg", "Is there a cat in the image?", label)]


_VSTAR = (
    "What is the cup?\n(A) red\n(B) blue\nAnswer with the option's letter from the given choices directly."
)
_VSTAR_FILES = {
    "direct_attributes/sa_1.png": PICTURE,
    "direct_attributes/sa_1.json": _row(
        "target_object bbox question options",
        ["cup"],
        [[1, 2, 3, 4]],
        "What is the cup?",
        ["blue", "red", "green", "pink"],
    ),
}
_HALLUSION = "category subcategory visual_input set_id figure_id question_id"
_HALLUSION += " question gt_answer_details gt_answer filename"
_ORDER = ["Option: A:Up; B:Down;", "Option: A:Wet; B:Dry;"]

LAYOUTS = {
    "vlmsareblind": Layout(
        "vlmsareblind",
        {
            "data/valid-00000-of-00001.parquet": [
                _row("task image prompt groundtruth", "Grid", PICTURE, "Rows, columns? As {5},{6}.", "3,4")
            ]
        },
        [("Grid-1", "Rows, columns? As {5},{6}.", [], "3,4", 1)],
    ),
    "vlmsarebiased": Layout(
        "vlmsarebiased",
        {
            "data/main-00000-of-00001.parquet": [
                _row(
                    "ID image image_path prompt ground_truth expected_bias topic sub_topic",
                    "a1",
                    PICTURE,
                    "gone.png",
                    "Legs?",
                    "5",
                    "4",
                    "Animals",
                    "Legs",
                )
            ]
        },
        [("a1", "Legs?", [], "5", 1)],
    ),
    "vstar": Layout(
        "vstar",
        _VSTAR_FILES
        | {
            "test_questions.jsonl": [
                _row(
                    "question_id image text label category",
                    "0",
                    "direct_attributes/sa_1.png",
                    _VSTAR,
                    "B",
                    "direct_attributes",
                )
            ]
        },
        [("0", "What is the cup?", ["red", "blue"], "blue", 1)],
    ),
    "vstar, a file for each image": Layout(
        "vstar",
        _VSTAR_FILES,
        [("direct_attributes/sa_1", "What is the cup?", ["blue", "red", "pink", "green"], "blue", 1)],
    ),
    "cvbench": Layout(
        "cvbench",
        {
            "test_2d.parquet": [_cvbench(0, "COCO")],
            "test_3d.parquet": [_cvbench(1, "Omni3D")],
            "test_2d.jsonl": [_cvbench(0, "COCO") | {"image": "gone.png"}],
        },
        [(key, "How many? Select from the following choices.", ["2", "1"], "1", 1) for key in "01"],
    ),
    "blink": Layout(
        "blink",
        {
            f"Depth/{split}-00000-of-00001.parquet": [
                _row(
                    "idx question sub_task image_1 image_2 image_3 choices answer prompt",
                    f"{split}_1",
                    "Nearer?",
                    "Depth",
                    PICTURE,
                    PICTURE,
                    None,
                    ["B", "A"],
                    key,
                    "Two points. Nearer?\n(A) B\n(B) A",
                )
            ]
            for split, key in (("val", "(A)"), ("test", "hidden"))
        },
        [("val_1", "Two points. Nearer?", ["B", "A"], "B", 2)],
    ),
    "naturalbench": Layout(
        "naturalbench",
        {
            "train.parquet": [
                _naturalbench(0, "yes_no", ["Wet?", "Dry?"], ["Yes", "No", "No", "Yes"]),
                _naturalbench(1, "multiple_choice", [f"Which?\n{each}" for each in _ORDER], "ABBA"),
            ]
        },
        [
            *[
                (f"0-{n}", q, [], a, 1)
                for n, q, a in [(1, "Wet?", "Yes"), (2, "Wet?", "No"), (3, "Dry?", "No"), (4, "Dry?", "Yes")]
            ],
            *[(f"1-{n}", "Which?", ["Up", "Down"], a, 1) for n, a in [(1, "Up"), (2, "Down")]],
            *[(f"1-{n}", "Which?", ["Wet", "Dry"], a, 1) for n, a in [(3, "Dry"), (4, "Wet")]],
        ],
    ),
    "clevr": Layout(
        "clevr",
        {
            "images/val/c.png": PICTURE,
            "scenes/CLEVR_val_scenes.json": {
                "info": {},
                "scenes": [{"image_filename": "c.png", "objects": []}],
            },
            "questions/CLEVR_val_questions.json": {
                "info": {"split": "val"},
                "questions": [
                    _row(
                        "question_index image_filename split question answer",
                        0,
                        "c.png",
                        "val",
                        "Cubes?",
                        "2",
                    )
                ],
            },
        },
        [("0", "Cubes?", [], "2", 1)],
    ),
    "gqa": Layout(
        "gqa",
        {
            "images/n1.jpg": PICTURE,
            "val_balanced_questions.json": {
                "07": _row("imageId question answer fullAnswer", "n1", "Who?", "boy", "A boy.")
            },
        },
        [("07", "Who?", [], "boy", 1)],
    ),
    "gqa on the Hub": Layout(
        "gqa",
        {
            "val_balanced_images/val-00000-of-00001.parquet": [_row("id image", "n1", PICTURE)],
            "val_balanced_instructions/val-00000-of-00001.parquet": [
                _row("id imageId question answer", "07", "n1", "Who?", "boy")
            ],
        },
        [("07", "Who?", [], "boy", 1)],
    ),
    "gqa, with its images inside": Layout(
        "gqa",
        {"val.parquet": [_row("id imageId question answer image", "07", "n1", "Who?", "boy", PICTURE)]},
        [("07", "Who?", [], "boy", 1)],
    ),
    "raven": Layout(
        "raven",
        {
            "center_single/RAVEN_1_val.npz": {
                "image": panels(),
                "target": 2,
                "structure": np.array([{}], dtype=object),
            }
        },
        [("center_single/RAVEN_1_val", MATRIX, LETTERS, "C", 1)],
    ),
    "raven on the Hub": Layout(
        "raven",
        {
            "center_single/test.parquet": [
                _row("panels choices target id", list(panels()[:8]), list(panels()[8:]), 7, 3)
            ]
        },
        [("3", MATRIX, LETTERS, "H", 1)],
    ),
    "pgm": Layout(
        "pgm",
        {"PGM_neutral_test_4.npz": {"image": panels((160, 160, 16)), "target": 0}},
        [("PGM_neutral_test_4", MATRIX, LETTERS, "A", 1)],
    ),
    "docvqa": Layout(
        "docvqa",
        {
            "documents/a.png": PICTURE,
            "val_v1.0.json": {
                "dataset_name": "docvqa",
                "data": [
                    _row(
                        "questionId question image docId answers",
                        5,
                        "Date?",
                        "documents/a.png",
                        9,
                        ["1 May", "May 1"],
                    )
                ],
            },
        },
        [("5", "Date?", [], "1 May", 1)],
        "anls",
    ),
    "textvqa": Layout(
        "textvqa",
        {
            "train_images/f0.jpg": PICTURE,
            "TextVQA_val.json": {
                "data": [
                    _row(
                        "question image_id image_classes question_tokens answers question_id",
                        "Colour?",
                        "f0",
                        [],
                        [],
                        VOTES,
                        3,
                    )
                ]
            },
        },
        [("3", "Colour?", [], "teal", 1)],
        "vqa",
    ),
    "vqav2": Layout(
        "vqav2",
        {
            "val2014/COCO_val2014_000000000005.jpg": PICTURE,
            "v2_val2014_questions.json": {
                "questions": [_row("image_id question question_id", 5, "Colour?", 50)]
            },
            "v2_val2014_annotations.json": {
                "annotations": [
                    _row(
                        "question_id multiple_choice_answer answers",
                        50,
                        "teal",
                        [{"answer": each} for each in VOTES],
                    )
                ]
            },
        },
        [("50", "Colour?", [], "teal", 1)],
        "vqa",
    ),
    "aokvqa": Layout(
        "aokvqa",
        {
            "val2017/000000000073.jpg": PICTURE,
            "val.json": [
                _row(
                    "image_id question_id question choices correct_choice_idx",
                    73,
                    "q",
                    "How many?",
                    ["1", "2"],
                    1,
                )
            ],
        },
        [("q", "How many?", ["1", "2"], "2", 1)],
    ),
    "pope": Layout(
        "pope",
        {
            "val2014/c.jpg": PICTURE,
            "coco_pope_popular.jsonl": _pope("yes"),
            "coco_pope_random.jsonl": _pope("no"),
        },
        [
            (key, "Is there a cat in the image?", [], label, 1)
            for key, label in (("popular-1", "yes"), ("random-1", "no"))
        ],
    ),
    "vsr": Layout(
        "vsr",
        {
            "images/c.jpg": PICTURE,
            "test.jsonl": [_row("image caption label relation", "c.jpg", "The cat is on the mat.", 0, "on")],
        },
        [("d-1", "The cat is on the mat.", ["true", "false"], "false", 1)],
    ),
    "hallusionbench": Layout(
        "hallusionbench",
        {
            "hallusion_bench/VD/illusion/0_1.png": PICTURE,
            "HallusionBench.json": [
                _row(
                    _HALLUSION,
                    "VD",
                    "illusion",
                    "1",
                    "0",
                    "1",
                    "2",
                    "Longer?",
                    "It is.",
                    "1",
                    "./VD/illusion/0_1.png",
                )
            ],
        },
        [("VD-illusion-0-1-2", "Longer?", ["yes", "no"], "yes", 1)],
    ),
    "nlvr2": Layout(
        "nlvr2",
        {
            "dev/dev-541-0-img0.png": PICTURE,
            "dev/dev-541-0-img1.png": PICTURE,
            "dev.jsonl": [
                _row(
                    "identifier sentence query label left_url right_url",
                    "dev-541-0-1",
                    "Two canoes.",
                    "canoe7",
                    "True",
                    "",
                    "",
                )
            ],
        },
        [("dev-541-0-1", "Two canoes.", ["True", "False"], "True", 2)],
    ),
    "nlvr": Layout(
        "nlvr",
        {
            "images/2/dev-15-0-0.png": PICTURE,
            "dev.jsonl": [
                _row(
                    "sentence label identifier directory evals structured_rep",
                    "A box.",
                    "false",
                    "15-0",
                    "2",
                    {},
                    [],
                )
            ],
        },
        [("15-0", "A box.", ["true", "false"], "false", 1)],
    ),
    "chartqa": Layout(
        "chartqa",
        {
            "test/png/a.png": PICTURE,
            "test/annotations/a.json": [{"Answer": "Agree", "Share": 57}],
            "test/test_human.json": [_row("imgname query label", "a.png", "Share?", "57")],
        },
        [("test_human-1", "Share?", [], "57", 1)],
        "relaxed",
    ),
    "chartqa on the Hub": Layout(
        "chartqa",
        {
            "test.parquet": [
                _row("type question answer image", "human_test", "Years?", "[2008, 2010]", PICTURE)
            ]
        },
        [("human_test-1", "Years?", [], "[2008, 2010]", 1)],
        "relaxed",
    ),
    "charxiv": Layout(
        "charxiv",
        {
            "images/2.jpg": PICTURE,
            "data/reasoning_val.json": {
                "2": _row("figure_id query answer inst_category qa_source", 2, "Which?", "(b)", 1, 2)
            },
        },
        [("2", "Which?", [], "(b)", 1)],
    ),
    "mmvet": Layout(
        "mmvet",
        {
            "images/a.png": PICTURE,
            "bard_set.json": ["v1_0"],
            "mm-vet.json": {
                f"v1_{n}": _row("imagename capability question answer", "a.png", ["math"], f"x{n}?", key)
                for n, key in enumerate(["0.5<OR>1/2", "-1<AND>-5"])
            },
        },
        [("v1_0", "x0?", [], "0.5", 1), ("v1_1", "x1?", [], "-1; -5", 1)],
        "parts",
    ),
    "llava, as messages": Layout(
        "llava",
        {
            "a.png": PICTURE,
            "chat.json": [
                {
                    "images": ["a.png", "a.png"],
                    "messages": [
                        _row("role content", *turn)
                        for turn in [
                            ("system", "Be brief."),
                            ("user", "Is <image> like <image>?"),
                            ("assistant", "yes"),
                            ("user", "Which?\nA. x\nB. y"),
                            ("assistant", "B"),
                        ]
                    ],
                }
            ],
        },
        [("chat-1", "Is <image 1> like <image 2> ?", [], "yes", 2), ("chat-2", "Which?", ["x", "y"], "y", 2)],
    ),
    "scienceqa": Layout(
        "scienceqa",
        {
            "images/test/4/image.png": PICTURE,
            "problems.json": {
                "4": _row(
                    "question choices answer hint image lecture skill split",
                    "Legs?",
                    ["1", "2"],
                    1,
                    "",
                    "image.png",
                    "",
                    "Count",
                    "test",
                )
            },
        },
        [("4", "Legs?", ["1", "2"], "2", 1)],
    ),
    "mathvista": Layout(
        "mathvista",
        {
            "images/1.jpg": PICTURE,
            "testmini.json": {
                "1": _row(
                    "pid question query image choices unit precision answer question_type answer_type",
                    "1",
                    "Side?",
                    "Hint: Side?",
                    "images/1.jpg",
                    ["2", "1"],
                    None,
                    None,
                    "1",
                    "multi_choice",
                    "text",
                )
            },
        },
        [("1", "Side?", ["2", "1"], "1", 1)],
    ),
    "mathv": Layout(
        "mathv",
        {
            "images/4.jpg": PICTURE,
            "data/test.jsonl": [
                _row(
                    "id question options answer solution level subject image",
                    "4",
                    "Which?\n<image1>",
                    ["B", "A"],
                    "A",
                    None,
                    1,
                    "logic",
                    "images/4.jpg",
                )
            ],
        },
        [("4", "Which?\n<image1>", ["B", "A"], "B", 1)],
    ),
    "mmmu, with the question in the image": Layout(
        "mmmu",
        {
            "vision/test.parquet": [
                _row("id image options answer subject", "test_Art_1", PICTURE, "['B', 'A']", "A", "Art")
            ]
        },
        [("test_Art_1", "Answer the question in the image.", ["B", "A"], "B", 1)],
    ),
    "puzzlevqa": Layout(
        "puzzlevqa",
        {
            "a.png": PICTURE,
            "venn.jsonl": [
                _row(
                    "image question options answer caption explanation deduction",
                    "a.png",
                    "Missing?",
                    [3, 1, 2],
                    "1",
                    "",
                    "",
                    "",
                )
            ],
        },
        [("venn-1", "Missing?", ["3", "1", "2"], "1", 1)],
    ),
    "algopuzzlevqa": Layout(
        "algopuzzlevqa",
        {
            "images/maze/maze_0000.jpg": PICTURE,
            "maze.jsonl": [
                _row(
                    "image question options answer solution",
                    "images/maze/maze_0000.jpg",
                    "Turns?",
                    ["3", "1", "2"],
                    "1",
                    {"path": []},
                )
            ],
        },
        [("maze-1", "Turns?", ["3", "1", "2"], "1", 1)],
    ),
}
