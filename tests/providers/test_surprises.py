import pytest

from cmlrs.providers.interface import Request
from tests.providers.calling import call_all, model
from tests.standin.answers import Answer
from tests.standin.server import StandIn


def notices(provider, answer, **settings):
    with StandIn(lambda call: answer) as server:
        _, pool = call_all(
            {"m": model(server, provider, **settings)}, [("m", Request("", "Senior notes. " * 4000))] * 2
        )
    return pool.notices


def test_a_rerouted_model_is_named_once():
    rerouted = notices("google", Answer("ok", model="gemini-3.8-flash"), model="gemini-2.5-pro")
    assert rerouted == ["Model 'm' answered as 'gemini-3.8-flash', not 'gemini-2.5-pro'."]


def test_a_server_that_cuts_the_prompt_is_noticed():
    (notice,) = notices("openai-compatible", Answer("ok", input=4096))
    assert "context_window" in notice


@pytest.mark.parametrize(("provider", "name"), [("openai", "gpt-5.5-2026-04-23"), ("openai-compatible", "7B.gguf")])
def test_an_ordinary_reply_is_no_surprise(provider, name):
    assert notices(provider, Answer("ok", model=name)) == []
