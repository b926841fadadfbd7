import pytest
from pydantic import ValidationError

from cmlrs.providers.settings import ModelSettings


def settings(**changes):
    return ModelSettings(**{"provider": "openai", "model": "gpt-5.5"} | changes)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"provider": "openai-compatible"}, "needs a base_url"),
        ({"base_url": "localhost:8080"}, "such as http://"),
        ({"base_url": "https://me:hunter2@127.0.0.1/v1"}, "no password"),
        ({"base_url": "https://127.0.0.1/v1?key=hunter2"}, "no password or query"),
        ({"api_key_env": "sk-hunter2"}, "name of a variable"),
        ({"provider": "groq", "cloud": "azure"}, "anthropic, openai"),
        ({"extra_body": {"tools": [], "n": 4}}, "cannot set n, tools"),
        ({"extra_body": {"generationConfig": {"maxOutputTokens": 9}}}, "cannot set maxOutputTokens"),
        ({"max_tokens": 8192, "context_window": 8192}, "room for the prompt"),
        ({"concurrency": 0}, "greater than 0"),
        ({"price": {"input": -1, "output": 1}}, "greater than or equal to 0"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_repeated(changes, words):
    with pytest.raises(ValidationError, match=words) as raised:
        settings(**changes)
    assert "hunter2" not in str(raised.value)


def test_settings_as_people_type_them():
    typed = settings(provider="OpenAI-Compatible", base_url=" http://127.0.0.1:8080/v1/chat/completions/")
    assert typed == settings(provider="openai-compatible", base_url="http://127.0.0.1:8080/v1")


def test_the_default_cap_leaves_a_small_window_most_of_its_room():
    assert [settings(context_window=size).output_cap for size in (None, 8192, 10**6)] == [8192, 2048, 8192]


@pytest.mark.parametrize(
    ("change", "matters"),
    [
        ({"model": "gpt-5.6"}, True),
        ({"max_tokens": 500}, True),
        ({"temperature": 0}, True),
        ({"structured_output": False}, True),
        ({"extra_body": {"reasoning": {"effort": "low"}}}, True),
        ({"concurrency": 2, "requests_per_minute": 9, "timeout": 5, "api_key_env": "OTHER"}, False),
        ({"price": {"input": 1, "output": 1}, "max_tokens": 8192}, False),
    ],
)
def test_identity_follows_what_can_change_a_reply(change, matters):
    assert (settings(**change).identity() != settings().identity()) == matters
