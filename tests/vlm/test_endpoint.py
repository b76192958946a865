import base64
import io
import socket
import time
from email.utils import formatdate

import pytest
from PIL import Image

from pixelproof.errors import InputError
from pixelproof.vlm.address import Address
from pixelproof.vlm.calls import CallError, FatalError, Limits, run_calls
from pixelproof.vlm.chat import ChatModel
from pixelproof.vlm.endpoint import Endpoint
from pixelproof.vlm.http_errors import error_for
from pixelproof.vlm.images import ImageFile
from pixelproof.vlm.replies import REFUSAL, Reply
from tests.support.factories import png
from tests.support.model_server import Sent, completion, error

KEY = "dummy-0123456789abcdef"


def ask_all(url, count=1, *, variable="", timeout=30, concurrency=1, **settings):
    kept = []
    with Endpoint(Address(url, variable), timeout=timeout) as endpoint:
        model = ChatModel(endpoint, "m", **settings)
        run_calls(
            range(count),
            lambda item: model.ask("How many?", [ImageFile(b"pixels", "image/png")]),
            lambda item, outcome: kept.append(outcome),
            limits=Limits(concurrency=concurrency, attempts=2),
        )
    return kept


def ask(server, **options):
    return ask_all(server.url, **options)[0]


def test_the_request_is_one_user_message_with_the_prompt_and_the_image(model_server):
    ask(model_server, reasoning_effort="high", max_tokens=9)
    image = {"url": f"data:image/png;base64,{base64.b64encode(b'pixels').decode()}"}
    content = [{"type": "text", "text": "How many?"}, {"type": "image_url", "image_url": image}]
    assert model_server.seen[0].json == {
        "model": "m",
        "messages": [{"role": "user", "content": content}],
        "reasoning_effort": "high",
        "max_tokens": 9,
    }


def test_the_servers_own_cost_outranks_the_prices(model_server):
    model_server.in_turn(completion("3", reasoning="Hm."), completion("3", usage={"cost": 0.5}))
    priced, stated = ask_all(model_server.url, 2, input_price=2, output_price=10)
    assert priced == Reply("3", "stop", "Hm.", 1000, 100, 0.003)
    assert stated == Reply("3", "stop", cost=0.5)


@pytest.mark.parametrize("header", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_is_honoured_as_seconds_or_a_date(model_server, header):
    model_server.script = lambda seen: "3" if seen.number else error(429, Retry_After=header())
    assert ask(model_server).text == "3"
    assert model_server.seen[1].at - model_server.seen[0].at >= 1


def test_retry_after_holds_back_the_next_item_too(model_server):
    model_server.in_turn(error(500), error(429, Retry_After="1"), "3")
    failed, answered = ask_all(model_server.url, 2)
    assert (type(failed), answered.text) == (CallError, "3")
    assert model_server.seen[2].at - model_server.seen[1].at >= 1


@pytest.mark.parametrize("slow", [Sent(completion("3"), stall=30), Sent(completion("3"), drip=30)])
def test_a_server_that_stalls_or_drips_is_timed_out(model_server, slow):
    model_server.in_turn(slow)
    assert str(ask(model_server, timeout=0.3)) == "No reply came within 0.3 s."


@pytest.mark.parametrize(
    "rubbish",
    [
        Sent(None),
        Sent(b"<html>\xff\0 Bad gateway"),
        Sent(b"[" * 100_000),
        Sent(b"not gzip", headers={"Content-Encoding": "gzip"}),
        Sent(b"{", headers={"Content-Length": "500"}),
        Sent([]),
        Sent({"choices": []}),
        Sent({"choices": [{"message": None}]}),
        Sent({"error": {"code": 502, "message": "upstream"}}),
        error(503, Retry_After="nan"),
    ],
)
def test_rubbish_is_tried_again_and_then_fails_that_call_alone(model_server, rubbish):
    model_server.in_turn(rubbish, rubbish, rubbish, "3")
    failed, answered = ask_all(model_server.url, 2)
    assert (type(failed), answered.text) == (CallError, "3")


def test_odd_fields_in_a_reply_are_dropped(model_server):
    usage = {"prompt_tokens": -1, "completion_tokens": "many", "cost": float("nan")}
    model_server.in_turn(completion([{"type": "text", "text": "3"}, 7], finish_reason=4, usage=usage))
    assert ask(model_server) == Reply("3")


@pytest.mark.parametrize(
    "declined",
    [
        completion(None, refusal="No."),
        completion("", finish_reason="content_filter"),
        error(400, "It was stopped by our content policy."),
        {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]},
        Sent({"error": {"code": "invalid_prompt", "message": "It was flagged."}}, 400),
    ],
)
def test_a_providers_refusal_is_a_reply(model_server, declined):
    model_server.in_turn(declined)
    assert ask(model_server).finish_reason == REFUSAL


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (error(401), "wants a key"),
        (error(404), "no such model"),
        (error(400, "x/y is not a valid model ID"), "no such model"),
        (error(429, "insufficient_quota"), "no credit"),
        (error(400, "Unsupported parameter: 'reasoning_effort'"), "does not take"),
        (error(400, '"llava" does not support thinking'), "does not take"),
        (
            Sent([{"error": {"message": "x" * 3000, "details": [{"retryDelay": "4000s"}]}}], 429),
            "pause of 4,000 s",
        ),
        (error(500, "image input is not supported - hint: you may need to provide the mmproj"), "no images"),
        (error(400, "Invalid content type. image_url is only supported by certain models."), "no images"),
        (error(404, "No endpoints found that support image input"), "no images"),
        (error(400, "m is not a multimodal model"), "no images"),
        (error(307, Location="/elsewhere"), "redirects"),
        (error(429, Retry_After="86400"), "pause of 86,400 s"),
    ],
)
def test_what_would_fail_every_call_stops_the_run_at_once(model_server, sent, message):
    model_server.in_turn(sent)
    with pytest.raises(FatalError, match=message):
        ask_all(model_server.url, 10)
    assert len(model_server.seen) == 1


def test_the_limit_goes_under_its_new_name_once_a_server_has_refused_the_old(model_server):
    refusal = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    model_server.script = lambda seen: refusal if "max_tokens" in seen.json else "3"
    assert [reply.text for reply in ask_all(model_server.url, 2, max_tokens=9)] == ["3", "3"]
    assert [seen.json.get("max_completion_tokens") for seen in model_server.seen] == [None, 9, 9]


def test_an_image_that_is_refused_for_its_size_is_sent_smaller_and_the_reply_says_so(model_server):
    model_server.in_turn(error(400, "image exceeds 5 MB maximum"), "3")
    with Endpoint(Address(model_server.url), timeout=30) as endpoint:
        assert ChatModel(endpoint, "m").ask("How many?", [ImageFile(png((4096, 64)), "image/png")]).shrunk
    url = model_server.seen[1].json["messages"][0]["content"][1]["image_url"]["url"]
    assert Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).size == (2048, 32)


def test_webp_goes_as_a_png_of_the_same_pixels(model_server):
    Image.linear_gradient("L").convert("RGB").save(webp := io.BytesIO(), "WEBP")
    with Endpoint(Address(model_server.url), timeout=30) as endpoint:
        ChatModel(endpoint, "m").ask("How many?", [ImageFile(webp.getvalue(), "image/webp")])
    kind, _, data = model_server.seen[0].json["messages"][0]["content"][1]["image_url"]["url"].partition(",")
    sent = Image.open(io.BytesIO(base64.b64decode(data)))
    assert (kind, sent.format, sent.tobytes()) == ("data:image/png;base64", "PNG", Image.open(webp).tobytes())


@pytest.mark.parametrize(
    ("headers", "said", "seconds"),
    [
        ({"retry-after-ms": "1500", "retry-after": "2"}, "", 1.5),
        ({}, "Rate limit reached. Please try again in 18.6s. Visit", 18.6),
        ({}, "Please try again in 1m26.4s.", 86.4),
        ({}, "Please try again in 250ms.", 0.25),
        ({}, "Please retry after 6 seconds.", 6),
        ({}, "Try again in 2 minutes", 120),
        ({}, "The limit is 3 in 60s. Try again in 2 more steps.", None),
    ],
)
def test_a_wait_is_found_wherever_it_is_stated(headers, said, seconds):
    assert error_for(429, said, headers, Address()).retry_after == pytest.approx(seconds)


@pytest.mark.parametrize(
    "said",
    [
        "Unsupported value: 'temperature' does not support 0 with this model.",
        "`temperature` may only be set to 1 when thinking is enabled.",
    ],
)
def test_a_model_that_refuses_a_temperature_goes_without_0_but_not_without_another(model_server, said):
    model_server.script = lambda seen: error(400, said) if "temperature" in seen.json else "3"
    replies = ask_all(model_server.url, 2, temperature=0)
    assert [(reply.text, reply.temperature) for reply in replies] == [("3", None)] * 2
    assert [seen.json.get("temperature") for seen in model_server.seen] == [0, None, None]
    with pytest.raises(FatalError, match=r"no temperature of 0\.7"):
        ask(model_server, temperature=0.7)


def test_an_error_that_only_mentions_a_temperature_does_not_end_its_sending(model_server):
    model_server.in_turn(*[error(400, "Bad input: 'What temperature is shown?'")] * 2, "3")
    failed, answered = ask_all(model_server.url, 2, temperature=0)
    assert (type(failed), answered.temperature) == (CallError, 0)


def test_an_address_where_nothing_listens_stops_the_run():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(FatalError, match="Nothing answers at"):
            ask_all(f"http://127.0.0.1:{ours.getsockname()[1]}/v1", 10)


def test_nothing_meant_for_openai_reaches_another_endpoint(model_server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Secret: {KEY}")
    monkeypatch.setenv("MY_KEY", "mine\n")
    ask(model_server)
    ask(model_server, variable="MY_KEY")
    assert [seen.headers.get("authorization") for seen in model_server.seen] == [None, "Bearer mine"]
    assert KEY not in str(model_server.seen)


def test_a_key_that_the_server_repeats_is_masked(model_server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    model_server.in_turn(f"I saw {KEY}", error(400, f"Bad {KEY}"), error(401, f"Bad {KEY}"))
    reply, failure = ask_all(model_server.url, 2, variable="MY_KEY")
    assert reply.text == "I saw [key]"
    assert "Bad [key]" in str(failure)
    with pytest.raises(FatalError, match=r"refused the key in MY_KEY.*Bad \[key\]"):
        ask(model_server, variable="MY_KEY")


def test_only_openais_own_address_has_a_default_key():
    environment = {"OPENAI_API_KEY": KEY}
    assert Address().key(environment) == KEY
    for url in ("https://api.openai.com.example.org/v1", "http://api.openai.com/v1"):
        assert Address(url).key(environment) == ""
    with pytest.raises(InputError, match="OPENAI_API_KEY is not set"):
        Address().key({})


@pytest.mark.parametrize(
    "fields", [("", KEY), (f"http://me:{KEY}@127.0.0.1/v1",), (f"http://127.0.0.1/?key={KEY}",), (KEY,)]
)
def test_a_key_in_the_wrong_place_is_refused_and_not_repeated(fields):
    with pytest.raises(InputError) as raised:
        Address(*fields)
    assert KEY not in str(raised.value)
