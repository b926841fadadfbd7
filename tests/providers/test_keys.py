import os

import pytest

from cmlrs.errors import CmlrsError
from cmlrs.providers.keys import redact_error
from cmlrs.providers.pool import Pool
from cmlrs.providers.settings import ModelSettings
from tests.providers.calling import KEY, MODELS, PLAIN, call_all, exchange, model
from tests.standin.answers import Answer, Error
from tests.standin.server import StandIn


@pytest.mark.parametrize("provider", MODELS)
@pytest.mark.parametrize(
    "answer",
    [
        Error(401, {"error": {"message": f"Incorrect key: {KEY}."}}),
        Error(400, "x " * 190 + KEY),
        Error(200, f"<html>{KEY}</html>"),
        Answer(f"Your key is {KEY}", stop=KEY, model=KEY),
    ],
)
def test_an_echoed_key_is_redacted(provider, answer):
    result, _ = exchange(provider, answer, api_key_env="TEST_KEY")
    assert KEY[:10] not in repr(result)
    assert "[redacted]" in repr(result)


def test_keys_that_are_not_this_models_are_redacted_too(monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made/up+secret")
    said = "Tried abc, made/up+secret, sk-proj-****wxyz and Bearer 0a1b2c3d4e for task-management."
    assert redact_error(said, "abc") == "Tried [redacted], [redacted], [redacted] and [redacted] for task-management."


@pytest.mark.parametrize("named", [None, "GATEWAY_KEY"])
def test_a_compatible_server_gets_nothing_meant_for_openai(monkeypatch, named):
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nauthorization: Bearer {KEY}")
    monkeypatch.setenv("GATEWAY_KEY", "gateway-key")
    _, (call,) = exchange("openai-compatible", "ok", api_key_env=named)
    assert KEY not in str(call.headers)
    assert call.headers.get("authorization") == (named and "Bearer gateway-key")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_keys_come_from_dotenv_for_this_run_only(monkeypatch, tmp_path, encoding):
    monkeypatch.delenv("GROQ_API_KEY")
    (study := tmp_path / "study").mkdir()
    (tmp_path / ".env").write_bytes(b"GROQ_API_KEY=outer")
    with StandIn() as server:
        lines = 'GROQ_API_KEY="from-${the}-file"\r\nexport TEST_KEY=loses\r\n'
        (study / ".env").write_bytes(lines.encode(encoding))
        models = {"a": model(server, "groq"), "b": model(server, api_key_env="TEST_KEY")}
        call_all(models, [("a", PLAIN), ("b", PLAIN)], folder=study, concurrency=1)
    assert [call.headers["authorization"] for call in server.calls] == ["Bearer from-${the}-file", f"Bearer {KEY}"]
    assert "GROQ_API_KEY" not in os.environ


def test_google_takes_either_variable(monkeypatch):
    monkeypatch.delenv("GOOGLE_API_KEY")
    monkeypatch.setenv("GEMINI_API_KEY", " second-key\n")
    assert exchange("google", "ok")[1][0].headers["x-goog-api-key"] == "second-key"


@pytest.mark.parametrize("value", ["", "two\nlines", "“quoted”"])
def test_a_missing_or_broken_key_is_named_before_any_call(monkeypatch, value):
    monkeypatch.setenv("OPENAI_API_KEY", value)
    with pytest.raises(CmlrsError, match="OPENAI_API_KEY"):
        Pool({"m": ModelSettings(provider="openai", model="gpt-5.5")}).require(["m"])
    failure, calls = exchange("openai", "ok")
    assert (failure.kind, calls) == ("stopped", [])


def test_a_key_pasted_in_place_of_its_variable_is_not_printed():
    settings = ModelSettings(provider="groq", model="m", api_key_env="gsk_pasted0123")
    with pytest.raises(CmlrsError) as raised:
        Pool({"m": settings}).require(["m"])
    assert "pasted" not in str(raised.value)
