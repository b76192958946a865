"""What a paid call cost, from the `usage` in a provider's reply. Chat and image edits both count it here."""

from typing import NamedTuple

from pixelproof.vlm.replies import dollars, token_count


class Bill(NamedTuple):
    input_tokens: int | None
    output_tokens: int | None  # thinking included
    cost: float | None  # in US dollars; None where neither the server nor a price tells


def bill_for(usage: object, input_price: float | None, output_price: float | None) -> Bill:
    """A cost that the server states outranks the prices, which are for a million tokens."""
    usage = usage if isinstance(usage, dict) else {}
    sent = token_count(usage.get("prompt_tokens", usage.get("input_tokens")))
    received = token_count(usage.get("completion_tokens", usage.get("output_tokens")))
    # Gemini and xAI bill thinking as output, but count it only in the total.
    if sent is not None and (total := token_count(usage.get("total_tokens"))) is not None:
        received = max(received or 0, total - sent)
    cost = _stated(usage)
    if cost is None and input_price is not None and output_price is not None:
        if sent is not None and received is not None:
            cost = (sent * input_price + received * output_price) / 1e6
        elif not (input_price or output_price):
            cost = 0
    return Bill(sent, received, cost)


def _stated(usage: dict[str, object]) -> float | None:
    """With the user's own provider key, OpenRouter's `cost` is only its fee, and the provider bills the rest."""
    cost, details = dollars(usage.get("cost")), usage.get("cost_details")
    upstream = dollars(details.get("upstream_inference_cost")) if isinstance(details, dict) else None
    if usage.get("is_byok") is True or (upstream and not cost):
        return None if upstream is None else upstream + (cost or 0)
    return cost
