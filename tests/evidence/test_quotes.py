import pytest

from cmlrs.evidence.tracing import trace
from tests.evidence.filing import FILING, document, marked


@pytest.mark.parametrize(
    "words",
    [
        "We depend on a small number of rail carriers",
        "[w]e depend on a **small number** of rail carriers.",
        "We depend on a small number … and we may not be able to replace them",
        "depend[s] on a small number of rail carriers",
        "[Larkspur] may not be able to replace them [...] acceptable terms",
        "harm our customers' willingness to renew their long term contracts",
        "A prolonged strike at any of our ports could materially harm our customers’ willingness",
        "Total debt was $1,640 million. Our German subsidiary has a €250 million term loan",
    ],
)
def test_a_quotation_survives_ellipses_typography_and_page_breaks(words):
    assert marked(f"It says “«{words}»”.", kind="quote").status == "found"


@pytest.mark.parametrize(
    ("words", "difference"),
    [
        ("We depend on a large number of rail carriers", "“large” where the source has “small”"),
        ("and we may be able to replace them on acceptable terms", "leaves out “not”"),
        ("and we may … be able to replace them on acceptable terms", "leaves out “not”"),
        ("cash and cash equivalents of $74.26 million and short-term investments", "$742.6"),
        ("Our German subsidiary has a $250 million term loan", "€250"),
    ],
)
def test_an_altered_quotation_is_told_how(words, difference):
    finding = marked(f'It says "«{words}»".', kind="quote")
    assert (finding.status, finding.page) == ("unsupported", 3)
    assert difference in finding.reason


def test_an_absent_quotation_has_no_passage():
    finding = marked('The CEO said "«demand has never been stronger in any quarter»".')
    assert (finding.status, finding.passage) == ("unsupported", None)


def test_a_quotation_on_another_page_is_misplaced():
    finding = marked('"«We depend on a small number of rail carriers»" (p. 1)')
    assert (finding.status, finding.page, finding.cited_document) == ("misplaced", 3, None)


def test_a_word_broken_over_lines_is_whole():
    assert (
        marked('"«limits on additional indebtedness»"', document("limits on addi-\ntional\nindebtedness")).status
        == "found"
    )


@pytest.mark.parametrize(
    "output",
    [
        "The filing warns:\n\n> «We rely on a huge number of rail carriers»",
        "| Risk | Quote |\n|---|---|\n| Rail | «We rely on a huge number of rail carriers» |",
        "It says ‘«we rely on a huge number of rail carriers»’.",
    ],
)
def test_other_ways_of_quoting(output):
    assert marked(output, kind="quote").status == "unsupported"


def test_defined_terms_and_scare_quotes_are_not_quotations():
    assert trace('The "Issuer" has a "wait and see" stance, and it\'s the owners\' call.', [FILING]) == ()
