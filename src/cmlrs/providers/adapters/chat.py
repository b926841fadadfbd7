"""Chat Completions: Groq, and any server that is compatible with OpenAI's."""

import os
from typing import Any

from cmlrs.providers.adapters.base import Completion, Json, PostAdapter, client_options, count, present
from cmlrs.providers.dialect import Dialect
from cmlrs.providers.interface import Outcome, Request, Usage
from cmlrs.providers.settings import ModelSettings

# Servers have many words for a natural end (stop, eos, end_turn, none at all), so the other ends are the ones listed.
_OUTCOMES: dict[str | None, Outcome] = {
    "length": "cut",
    "max_tokens": "cut",
    "model_length": "cut",
    "abort": "cut",
    "error": "cut",
    "content_filter": "refused",
    "refusal": "refused",
}


class Chat(PostAdapter):
    def parameters(self, dialect: Dialect) -> Json:
        cap = {dialect.cap_field: self.settings.output_cap}
        return self.settings.extra_body | cap | present(temperature=dialect.temperature)

    def body(self, request: Request, dialect: Dialect) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: Json = {"messages": [*system, {"role": "user", "content": request.message}]}
        if dialect.structure == "json_schema":
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif dialect.structure:
            body["response_format"] = {"type": "json_object"}
        return body

    def read(self, body: Json) -> Completion:
        choice = (body["choices"] or [{}])[0]
        message, reason = choice.get("message") or {}, choice.get("finish_reason")
        refusal = message.get("refusal")
        outcome = "refused" if refusal else _OUTCOMES.get(reason, "complete")
        text = _text(message.get("content")) or _text(refusal)
        return Completion(text, outcome, reason, body.get("model"), _usage(body.get("usage") or {}))


def _text(content: Any) -> str:
    if isinstance(content, str | None):
        return content or ""
    return "".join(part["text"] for part in content if part["type"] == "text")


def _usage(usage: Json) -> Usage | None:
    if usage.get("prompt_tokens") is None or usage.get("completion_tokens") is None:
        return None
    read = count(usage, "prompt_tokens")
    return Usage(
        input=read,
        # Some gateways count reasoning in the total alone.
        output=max(count(usage, "completion_tokens"), count(usage, "total_tokens") - read),
        cache_read=count(usage.get("prompt_tokens_details"), "cached_tokens"),
        reasoning=count(usage.get("completion_tokens_details"), "reasoning_tokens"),
    )


def groq_chat(settings: ModelSettings, key: str | None) -> Chat:
    import groq

    base_url = settings.base_url and settings.base_url.removesuffix("/openai/v1")
    client = groq.AsyncGroq(api_key=key, base_url=base_url, **client_options(groq, groq.DefaultAsyncHttpxClient))
    return Chat(settings, groq, client, "/openai/v1/chat/completions")


def compatible_chat(settings: ModelSettings, key: str | None) -> Chat:
    import openai

    # The SDK fills these from OPENAI_* variables, which are meant for OpenAI and not for this server.
    ambient = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
    headers: Json = dict.fromkeys([*ambient, "OpenAI-Organization", "OpenAI-Project"], openai.omit)
    headers["Authorization"] = f"Bearer {key}" if key else openai.omit
    options = client_options(openai, openai.DefaultAioHttpClient)
    client = openai.AsyncOpenAI(api_key="unused", admin_api_key="", base_url=settings.base_url, **options)
    return Chat(settings, openai, client, f"{settings.base_url}/chat/completions", headers=headers)
