"""What tokens cost, by the list that ships inside genai-prices. Nothing is fetched."""

import re
from datetime import datetime
from decimal import Decimal

from fivesteps.conversation import Usage

_BEDROCK_ID = re.compile(r"arn:aws|[a-z-]+\.[a-z]")  # an ARN, or an id such as eu.anthropic.claude-haiku-5-5


class UnknownPrice(LookupError):
    """The list has no such model. Calling it free would hide a bill."""


def cost(usage: Usage, model: str, *, at: datetime | None = None) -> Decimal:
    """US dollars for one request's tokens, at the prices of `at` (by default, now).

    Price each turn and add them up: some models charge more for a long prompt, which a sum would resemble.
    """
    try:
        import genai_prices
    except ImportError:
        raise ImportError("Prices need the genai-prices package: pip install genai-prices") from None

    name = model.removeprefix("models/")  # as Gemini lists them
    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    try:
        price = genai_prices.calc_price(tokens, name, provider_id=_reseller(name), genai_request_timestamp=at)
    except LookupError:
        raise UnknownPrice(
            f"genai-prices has no price for {model!r}. Check the id, or upgrade genai-prices."
        ) from None
    return price.total_price


def _reseller(model: str) -> str | None:
    """Bedrock and OpenRouter have prices of their own, and each spells its ids in its own way."""
    if _BEDROCK_ID.match(model):
        return "aws"
    if "/" in model:
        return "openrouter"
    return None
