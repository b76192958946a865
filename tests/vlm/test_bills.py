import pytest

from pixelproof.vlm.replies import bill_for

TOKENS = {"prompt_tokens": 1000, "completion_tokens": 100}


@pytest.mark.parametrize(
    ("usage", "output_tokens", "cost"),
    [
        (TOKENS | {"total_tokens": 1100}, 100, 0.002),
        (TOKENS | {"total_tokens": 6000}, 5000, 0.051),
        ({"prompt_tokens": 1000, "total_tokens": 6000}, 5000, 0.051),
        ({"input_tokens": 1000, "output_tokens": 100, "total_tokens": 6000}, 5000, 0.051),
        (TOKENS | {"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.3}}, 100, 0.3),
        (TOKENS | {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, 100, 5.25),
        (
            TOKENS | {"cost": 0.3, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.3}},
            100,
            0.3,
        ),
        (TOKENS | {"cost": 0, "is_byok": True}, 100, 0.002),
        ({"cost": 0, "is_byok": True}, None, None),
        ("rubbish", None, None),
    ],
)
def test_thinking_and_own_keys_are_billed(usage, output_tokens, cost):
    assert bill_for(usage, 1, 10)[1:] == (output_tokens, cost)
