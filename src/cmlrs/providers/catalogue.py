"""What is known of a model offline: its family, context window and prices. The study's word comes first."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from cmlrs.providers.interface import Usage
from cmlrs.providers.settings import ModelSettings

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

CACHE_WRITE_PREMIUM = 1.25  # Only some providers report cache writes, and they bill them at this multiple of input.
_FAMILIES = {
    "anthropic": r"claude|anthropic|sonnet|opus|haiku",
    "openai": r"gpt|openai|(?:^|/)o\d",
    "google": r"gemini|gemma",
    "deepseek": r"deepseek",
    "meta": r"(?<!o)llama",
    "mistral": r"mistral|mixtral|magistral|ministral",
    "qwen": r"qwen|qwq",
}
_SELLERS = {"azure": "azure", "bedrock": "aws", "vertex": "google"}
# A gateway can only pass these on to their makers, so list prices apply. Open weights may be running for nothing.
_CLOSED_WEIGHTS = re.compile(r"claude|gemini|gpt-\d|^o\d")
_PRICED_FIELDS = ("service_tier", "speed", "inference_geo")


@dataclass(frozen=True, slots=True)
class Rate:
    """US dollars for a million tokens. Past each tier's number of input tokens, its price applies to the whole call."""

    base: float
    tiers: tuple[tuple[int, float], ...] = ()

    def at(self, input_tokens: int) -> float:
        return next((price for start, price in reversed(self.tiers) if input_tokens > start), self.base)

    def highest(self, input_tokens: int) -> float:
        return max([self.base, *(price for start, price in self.tiers if input_tokens > start)])


@dataclass(frozen=True, slots=True)
class Tariff:
    input: Rate
    output: Rate
    cache_read: Rate
    cache_write: Rate

    def cost(self, usage: Usage) -> float:
        size = usage.input
        return (
            max(0, size - usage.cache_read - usage.cache_write) * self.input.at(size)
            + usage.cache_read * self.cache_read.at(size)
            + usage.cache_write * self.cache_write.at(size)
            + usage.output * self.output.at(size)
        ) / 1e6

    def most(self, input_tokens: int, output_tokens: int) -> float:
        """The most that a call with up to so many tokens can cost."""
        dearest = max(rate.highest(input_tokens) for rate in (self.input, self.cache_read, self.cache_write))
        return (input_tokens * dearest + output_tokens * self.output.highest(input_tokens)) / 1e6


def family(settings: ModelSettings) -> str:
    """Who made the model, which need not be who serves it; failing that, the first word of its name."""
    if settings.family:
        return settings.family.lower()
    name = settings.model.lower()
    known = next((maker for maker, pattern in _FAMILIES.items() if re.search(pattern, name)), None)
    if known is None and settings.provider in _FAMILIES:
        return settings.provider
    return known or re.split(r"[^a-z]", name.rpartition("/")[2])[0] or name


def context_window(settings: ModelSettings) -> int | None:
    if settings.context_window:
        return settings.context_window
    listed = _listed(settings)
    return listed.context_window if listed else None


def tariff(settings: ModelSettings) -> Tariff | None:
    """Today's prices, or None where they are unknown."""
    if price := settings.price:
        cached = price.input if price.cached_input is None else price.cached_input
        premium = CACHE_WRITE_PREMIUM if settings.provider in ("anthropic", "openai") else 1
        return Tariff(Rate(price.input), Rate(price.output), Rate(cached), Rate(price.input * premium))
    listed = _listed(settings)
    if listed is None or any(name in settings.extra_body for name in _PRICED_FIELDS):
        return None
    prices = listed.get_prices(datetime.now(UTC))
    if prices.input_mtok is None or prices.output_mtok is None:
        return None
    others = (prices.output_mtok, prices.cache_read_mtok, prices.cache_write_mtok)
    return Tariff(_rate(prices.input_mtok), *(_rate(prices.input_mtok if one is None else one) for one in others))


def _rate(price: Any) -> Rate:
    if hasattr(price, "tiers"):
        return Rate(float(price.base), tuple(sorted((tier.start, float(tier.price)) for tier in price.tiers)))
    return Rate(float(price))


def _listed(settings: ModelSettings) -> "ModelInfo | None":
    seller = address = None
    if settings.provider != "openai-compatible":
        seller = _SELLERS[settings.cloud] if settings.cloud else settings.provider
    elif not _CLOSED_WEIGHTS.search(settings.model.lower()):
        address = settings.base_url or ""
        if not address.startswith("https:"):  # No public seller is listed there, and the table is slow to load.
            return None
    from genai_prices.data_snapshot import get_snapshot

    name = settings.model if seller or address else settings.model.rpartition("/")[2]
    try:
        return get_snapshot().find_provider_model(name, None, seller, address)[1]
    except LookupError:
        return None
