import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from fivesteps import Usage
from fivesteps.costs import UnknownPrice, cost
from fivesteps.providers.vendors import DEFAULT_MODELS

AT = datetime(2027, 1, 2, tzinfo=UTC)


def test_cached_tokens_are_part_of_the_input_and_cost_less():
    # 0.10 in, 0.50 out and 0.01 cached, for a million tokens
    assert cost(Usage(1000, 100), "gpt-6-luna", at=AT) == Decimal("0.00015")
    assert cost(Usage(1000, 100, cached_tokens=900), "gpt-6-luna", at=AT) == Decimal("0.000069")


def test_a_cache_write_costs_a_quarter_more_than_plain_input():
    written = Usage(1000, 0, cache_write_tokens=800)
    assert cost(written, "claude-haiku-4-5", at=AT) == Decimal("0.0012")
    assert cost(written + written, "claude-haiku-4-5", at=AT) == Decimal("0.0024")


@pytest.mark.parametrize(
    ("model", "dollars"),
    [
        ("openai/gpt-6-luna", "0.00015"),
        ("anthropic/claude-sonnet-4.6", "0.0045"),
        ("global.anthropic.claude-sonnet-5-5", "0.003"),
        ("eu.anthropic.claude-sonnet-4-6", "0.00495"),  # a region costs a tenth more
        ("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-sonnet-4-6", "0.00495"),
        ("claude-haiku-4-5@20251001", "0.0015"),
        ("models/gemini-3.5-flash-lite", "0.00055"),
    ],
)
def test_a_resellers_id_gets_that_resellers_price(model, dollars):
    assert cost(Usage(1000, 100), model, at=AT) == Decimal(dollars)


@pytest.mark.parametrize("model", DEFAULT_MODELS.values())
def test_every_default_model_has_a_price(model):
    assert cost(Usage(1000, 100), model) > 0


def test_an_unknown_model_is_not_free():
    with pytest.raises(UnknownPrice, match="my-model"):
        cost(Usage(1, 1), "my-model")


def test_without_genai_prices_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "genai_prices", None)
    with pytest.raises(ImportError, match="pip install genai-prices"):
        cost(Usage(1, 1), "gpt-6-luna")


def test_scoring_needs_no_extra():
    code = "import sys, fivesteps.evaluation; assert not {'genai_prices', 'redis'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
