import pytest

from cmlrs.documents.reading import read
from cmlrs.providers.interface import Request
from cmlrs.providers.tokens import estimate_tokens, most_input_tokens
from tests.providers.calling import SCHEMA


def test_a_special_token_is_ordinary_text():
    assert (
        estimate_tokens("Exhibit 99 <|endoftext|> follows") == estimate_tokens("Exhibit 99 (-endoftext-) follows") > 0
    )


def test_the_bound_counts_bytes_and_the_schema():
    empty = most_input_tokens(Request("", ""))
    assert most_input_tokens(Request("a", "€", "円")) == empty + 7
    assert most_input_tokens(Request("", "", schema=SCHEMA)) > empty + len(str(SCHEMA))


def test_the_estimate_is_near_a_real_tokenizer_on_filings(samples, monkeypatch):
    if not (vocabulary := samples.parent / "tiktoken").is_dir():
        pytest.skip("needs the vocabulary in ../shared/tiktoken")
    import tiktoken

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(vocabulary))
    filings = sorted((samples / "edgar").glob("*.htm*"), key=lambda path: path.stat().st_size)[:3]
    texts = [read(path).text[:100_000] for path in filings]
    counts = [len(tiktoken.get_encoding("cl100k_base").encode_ordinary(text)) for text in texts]
    assert texts
    assert [estimate_tokens(text) for text in texts] == pytest.approx(counts, rel=0.15)
