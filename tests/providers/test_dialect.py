"""Optional settings that a model does not take are left out, and the record says so."""

import pytest

from cmlrs.providers.interface import Request
from tests.providers.calling import JUDGING, MODELS, PLAIN, SCHEMA, call_all, exchange, model
from tests.standin.answers import Error
from tests.standin.server import StandIn


def refusal(message):
    return Error(400, {"error": {"message": message}})


@pytest.mark.parametrize(("provider", "name"), [("anthropic", "claude-opus-4-7"), ("openai", "gpt-5.5")])
def test_a_model_known_to_refuse_a_temperature_gets_none(provider, name):
    reply, (call,) = exchange(provider, "ok", model=name, temperature=0)
    assert "temperature" not in call.body | reply.sent


@pytest.mark.parametrize("provider", MODELS)
def test_a_refused_temperature_is_learnt_once(provider):
    def answer(call):
        return refusal("`temperature` is not supported.") if "temperature" in str(call.body) else "ok"

    with StandIn(answer) as server:
        settings = model(server, provider, model="new", temperature=0)
        replies, pool = call_all({"m": settings}, [("m", PLAIN)] * 6, concurrency=2)
    assert all(reply.text == "ok" and "temperature" not in reply.sent for reply in replies)
    assert server.count <= 6 + 2
    assert pool.notices == ["Model 'm' takes no temperature, so none was sent."]


def test_a_refused_schema_falls_back_to_json_mode_and_then_to_the_prompt():
    unsupported = refusal("This response_format type is unavailable.")
    reply, calls = exchange("openai-compatible", unsupported, unsupported, "{}", request=JUDGING)
    assert [call.body.get("response_format", {}).get("type") for call in calls] == ["json_schema", "json_object", None]
    assert "structured_output" not in reply.sent


def test_a_complaint_that_cannot_be_met_ends_the_call():
    failure, calls = exchange(
        "openai-compatible", refusal("Bad schema or temperature."), request=JUDGING, temperature=0
    )
    assert (failure.kind, len(calls)) == ("rejected", 4)


def test_one_refused_schema_does_not_cost_another_its_place():
    large = Request("", "JSON, please.", schema=SCHEMA | {"title": "Large"})
    with StandIn(lambda call: refusal("Schema is too complex.") if call.schema == large.schema else "{}") as server:
        replies, _ = call_all({"m": model(server, "anthropic")}, [("m", large), ("m", JUDGING)], concurrency=1)
    assert [reply.sent.get("structured_output") for reply in replies] == [None, "json_schema"]


def test_llama_on_groq_gets_json_mode():
    _, (call,) = exchange("groq", "{}", request=JUDGING, model="llama-3.3-70b-versatile")
    assert call.body["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize("provider", MODELS)
def test_structured_output_can_be_turned_off(provider):
    _, (call,) = exchange(provider, "{}", request=JUDGING, structured_output=False)
    assert call.schema is None


def test_a_gateway_to_a_reasoning_model_gets_the_newer_name_for_the_cap():
    complaint = refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    reply, (_, call) = exchange("openai-compatible", complaint, "ok", max_tokens=99)
    assert reply.sent == {"max_completion_tokens": 99}
    assert "max_tokens" not in call.body
