from dataclasses import replace

import pytest

from pixelproof import sdk


def item(answer, kind="integer", options=()):
    return sdk.Item("id", [], "What is there?", tuple(options), answer, kind, "world", "family", None, 0)


RIGHT = ["<answer>{0}</answer>", "{0}", "<think><answer>{1}</answer>?</think><answer>{0}</answer>"]
UNEARNED = [
    "",
    "{0} or {1}",
    "<answer>{0} or {1}</answer>",
    "<answer>{0}, {1}</answer>",
    "<answer>{0}/{1}</answer>",
    "<answer>{0}\n{1}</answer>",
    "<answer>{0} {1} {0} {0}</answer>",
    "{0}\n{1}",
    "{0}. {1}.",
    '{{"answer": "{0}", "answer": "{1}"}}',
    "<answer>not {0}</answer>",
    "<answer>{0}</answer><answer>{1}</answer>",
    "One idea is <answer>{1}</answer>. Wait, on looking again the final answer is <answer>{0}</answer>",
    "<answer>{0}</answer> or maybe {1}",
    "It is either {0} or {1}.",
    "\\boxed{{{0}}} \\boxed{{{1}}}",
    "<think>It is {0}",
    "<answer>maybe {0}</answer>",
    "<answer>Probably {0}.</answer>",
    "<answer>{0} (not sure)</answer>",
    "The answer is probably {0}. I hope this helps.",
    '{{"answer": "perhaps {0}"}}',
    "{0}?",
]
PAIRS = [
    ("integer", (), "4", "5"),
    ("choice", ("yes", "no"), "yes", "no"),
    ("choice", ("A", "B", "C"), "B", "C"),
    ("set", (), "A, C", "B"),
    ("sequence", (), "A, C", "C, A"),
    ("text", (), "Oslo", "Lima"),
]


@pytest.mark.parametrize(("kind", "options", "one", "other"), PAIRS)
def test_only_one_committed_answer_earns_the_reward(kind, options, one, other):
    right, wrong = item(one, kind, options), item(other, kind, options)
    for reply in RIGHT:
        assert (right.score(reply.format(one, other)), wrong.score(reply.format(one, other))) == (1, 0), reply
    assert right.score(f"<answer>{one}</answer>" * 50) == 1
    for reply in [*(each.format(one, other) for each in UNEARNED), right.prompt, right.question]:
        assert (right.score(reply), wrong.score(reply)) == (0, 0), reply


def test_only_a_doubt_about_the_answer_itself_is_a_hedge():
    firm = (
        "Maybe 5? Let me count again. <answer>4</answer>",
        "There might be a fifth, but it is the same cord. The answer is 4.",
        '{"reasoning": "maybe one is hidden", "answer": "4"}',
        "There are 4 cords around the peg.",
    )
    assert [item("4").score(reply) for reply in firm] == [1] * 4
    assert [item("4").score(f"<answer>{each}</answer>") for each in ("about 4", "~4", "4 or so")] == [0] * 3
    assert item("3.14", "number").score("<answer>about 3.14</answer>") == 1
    assert item("maybe", "choice", ("yes", "maybe")).score("<answer>maybe</answer>") == 1


def test_repeating_the_question_does_not_earn_its_example():
    asked = replace(item("H", "text"), question="Which ring is closed? Answer with its letter, such as H.")
    assert [asked.score(reply) for reply in (asked.question, asked.prompt, f"{asked.question}\nH")] == [
        0,
        0,
        1,
    ]


def test_the_reward_takes_what_trl_passes():
    rows = [item("4").row(), item("red", "choice", ("blue", "red")).row(), item("7").row()]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    completions = [
        "<answer>4</answer>",
        [{"role": "assistant", "content": [{"type": "text", "text": "<answer>B</answer>"}]}],
        [{"role": "assistant", "content": "8"}, {"role": "tool", "content": "7"}],
    ]
    prompts = columns.pop("prompt")
    assert sdk.reward(prompts=prompts, completions=completions, trainer_state=None, **columns) == [1, 1, 0]
    assert sdk.reward(completions=["four"], answer=[4]) == [1]
    with pytest.raises(sdk.InputError, match="`answer`"):
        sdk.reward(completions=["4"])
