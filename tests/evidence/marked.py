"""One fact of an invented source."""

from cmlrs.documents.document import Page
from cmlrs.evidence.facts.source_facts import facts_of
from cmlrs.evidence.source import Source


def marked_fact(text, figure):
    """The fact at the last place where the source has this text."""
    source = Source("report.txt", (Page(1, text),))
    return facts_of(source).at(source.text.rindex(figure))
