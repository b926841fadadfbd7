"""The SDKs' cloud clients. Each is given a made-up credential and a loopback address, so that it looks for no other."""

import pytest

from tests.providers.calling import JUDGING, KEY, SCHEMA, exchange
from tests.standin.answers import Error

PLACE = {"region": "us-east1", "project": "desk", "api_key_env": "TEST_KEY"}
VERTEX = "/projects/desk/locations/us-east1/publishers"
CLOUDS = [
    ("anthropic", "azure", "/v1/messages", "api-key"),
    ("anthropic", "bedrock", "/model/claude-sonnet-4-6/invoke", "authorization"),
    ("anthropic", "vertex", f"{VERTEX}/anthropic/models/claude-sonnet-4-6:rawPredict", "authorization"),
    ("openai", "azure", "/v1/openai/responses?api-version=2025-04-01-preview", "api-key"),
    ("openai", "bedrock", "/v1/responses", "authorization"),
    ("openai", "vertex", "/v1/responses", "authorization"),
    ("google", "vertex", f"/v1beta1{VERTEX}/google/models/gemini-3.8-flash:generateContent", "x-goog-api-key"),
]


def place(cloud):
    return PLACE | {"cloud": cloud} | ({"region": "us-east-1"} if cloud == "bedrock" else {})


@pytest.mark.parametrize(("provider", "cloud", "path", "header"), CLOUDS)
def test_a_cloud_client_routes_and_signs_the_call(provider, cloud, path, header):
    reply, (call,) = exchange(provider, "ok", request=JUDGING, **place(cloud))
    assert (reply.text, call.path, call.message, call.schema) == ("ok", path, JUDGING.message, SCHEMA)
    assert call.headers[header].endswith(KEY)


@pytest.mark.parametrize(("provider", "cloud"), [row[:2] for row in CLOUDS])
def test_a_refused_cloud_credential_stops_the_model(provider, cloud):
    failure, calls = exchange(provider, Error(403, {"message": f"{KEY} has expired"}), **place(cloud))
    assert (failure.kind, len(calls)) == ("stopped", 1)
    assert "[redacted] has expired" in failure.message


@pytest.mark.parametrize(
    ("variable", "header"), [("AZURE_OPENAI_API_KEY", "api-key"), ("AZURE_OPENAI_AD_TOKEN", "authorization")]
)
def test_azure_takes_a_key_or_an_entra_token(monkeypatch, variable, header):
    monkeypatch.setenv(variable, "azure-credential")
    _, (call,) = exchange("openai", "ok", cloud="azure")
    assert call.headers[header].endswith("azure-credential")
    assert KEY not in str(call.headers)


def test_a_missing_cloud_setting_stops_the_model_and_is_named():
    failure, calls = exchange("anthropic", "ok", cloud="vertex", api_key_env="TEST_KEY", project="desk")
    assert (failure.kind, calls) == ("stopped", [])
    assert "CLOUD_ML_REGION" in failure.message
