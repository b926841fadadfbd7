import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from cmlrs.evidence.findings import Finding
from cmlrs.report import markup
from tests.report.hostile import HOSTILE

HARMLESS = {
    *("p", "br", "ul", "ol", "li", "em", "strong", "code", "pre", "span", "blockquote", "hr", "a"),
    *("div", "table", "thead", "tbody", "tr", "th", "td"),
}


def finding(text, part, status="found", **place):
    return Finding("figure", part, status, text.index(part), text.index(part) + len(part), **place)


def shown(text, findings=()):
    return LexborHTMLParser(f"<main>{markup.render(text, findings)}</main>").css_first("main")


def texts(node, selector):
    return [found.text() for found in node.css(selector)]


def test_tables_lists_and_emphasis_render():
    page = shown("# Terms\n\n| Field | Value |\n|---|--:|\n| **Size** | a<br>b |\n\n- one\n- two\n\n3. three")
    assert texts(page, "th") == ["Field", "Value"]
    assert texts(page, "td strong") == ["Size"] and page.css("td br")
    assert texts(page, "ul li") == ["one", "two"]
    assert page.css_first("ol").attributes == {"start": "3"}
    assert not page.css("h1")


def test_cells_beyond_the_header_are_kept():
    page = shown("| Field | Value |\n|---|---|\n| Coupon | 5% | Cover page |\n| Size | 3 |")
    assert texts(page, "tbody tr:first-child td") == ["Coupon", "5%", "Cover page"]


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_text_is_shown_and_does_nothing(text):
    page = shown(text)
    assert {node.tag for node in page.css("main *")} <= HARMLESS - {"a"}
    assert re.findall(r"\w+", page.text()) == re.findall(r"\w+", text)


def test_highlights_link_to_their_findings():
    text = "| Size | **$3.0bn** at 5% |\n|---|---|"
    page = shown(text, [finding(text, "$3.0bn"), finding(text, "5%", "unsupported")])
    links = [(a.text(), a.attributes["class"], a.attributes["href"]) for a in page.css("a")]
    assert links == [("$3.0bn", "trace found", "#finding-1"), ("5%", "trace unsupported", "#finding-2")]
    assert texts(page, "strong") == ["$3.0bn"]


def test_a_figure_inside_a_quotation_has_its_own_highlight():
    text = '> "at **101%** of par"'
    page = shown(text, [finding(text, text), finding(text, "101%", "misplaced")])
    assert texts(page, "blockquote a.found") == ['"at ', ' of par"']
    assert texts(page, "a.misplaced") == ["101%"]


def test_an_escaped_dollar_keeps_its_highlight_and_loses_its_backslash():
    text = r"costs \$5m"
    assert shown(text, [finding(text, "$5m")]).text() == "costs $5m"


def test_json_is_indented_and_its_numbers_keep_their_spelling():
    text = '{"coupon":5.450,"terms":["a, b: {c}",{}]}'
    page = shown(text, [finding(text, "5.450")])
    assert page.text() == '{\n  "coupon": 5.450,\n  "terms": [\n    "a, b: {c}",\n    {}\n  ]\n}'
    assert texts(page, "a") == ["5.450"]


@pytest.mark.parametrize(
    "text",
    [
        ">" * 500 + " deep",
        "- " * 500 + "deep",
        "[" * 100_000 + "deep",
        "x " * 200_000 + "deep",
        "a|" * 9000 + "\n-|-\n" + "b\n" * 9000,
    ],
    ids=["quotes", "lists", "brackets", "long", "cells"],
)
def test_nothing_is_lost_past_the_limits(text):
    assert shown(text).text() == text


def test_a_passage_marks_its_match_where_it_stands_whole():
    assert markup.with_mark("<b>15.0%</b> or 5.0%", "5.0%") == "&lt;b&gt;15.0%&lt;/b&gt; or <mark>5.0%</mark>"
    assert markup.with_mark("a < b", None) == "a &lt; b"


PIECES = [
    "word",
    "Q",
    " ",
    "\n",
    "\n\n",
    "|",
    "|-|-|\n",
    "**",
    "`",
    "```",
    "- ",
    "> ",
    "<i>",
    "[",
    "](",
    ")",
    "\\",
    "\ufdd0",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.lists(st.tuples(*[st.integers(0, 80)] * 2)))
def test_any_text_and_spans_keep_every_letter_and_make_only_harmless_tags(text, spans):
    spans = [sorted(min(edge, len(text)) for edge in span) for span in spans]
    page = shown(text, [Finding("quote", text[start:end], "found", start, end) for start, end in spans])
    assert {node.tag for node in page.css("main *")} <= HARMLESS
    assert re.findall("[A-Za-z0-9]", page.text()) == re.findall("[A-Za-z0-9]", text)
