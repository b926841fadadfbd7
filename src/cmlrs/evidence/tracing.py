"""Trace every figure, quotation and citation of an output to its sources."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from cmlrs.documents.document import Document, Page
from cmlrs.evidence import arithmetic, conversion, periods, quotations, reasons, references
from cmlrs.evidence.citations import Citations, Use
from cmlrs.evidence.conversion import Rate
from cmlrs.evidence.draft import Draft
from cmlrs.evidence.findings import Finding
from cmlrs.evidence.formulas import operand_of
from cmlrs.evidence.ledger import Item, Ledger
from cmlrs.evidence.mentions import Mention
from cmlrs.evidence.quotations import Passage
from cmlrs.evidence.readings import match, reading_of, stated_figure
from cmlrs.evidence.recomputing import Sum, settle_results
from cmlrs.evidence.scope import Scope, Scopes
from cmlrs.evidence.source import QUERY, Source, source_of
from cmlrs.evidence.statements import Span, Statement
from cmlrs.evidence.claims import Claim, Support
from cmlrs.evidence.support import support_for

_SHORTEST_QUOTE = 3  # words; anything shorter is a defined term or a scare quote
_MOST_COMPANIONS = 30
_FISCAL = re.compile(r"(?i:fiscal|\bFY)")


def trace(text: str, documents: Sequence[Document], *, query: str | None = None) -> tuple[Finding, ...]:
    """The findings in the output's order. `query` is the task's own text, which may supply figures such as a rate."""
    return _Tracer(text, [source_of(document) for document in documents if document.pages], query).findings()


class _Tracer:
    def __init__(self, text: str, sources: list[Source], query: str | None) -> None:
        self.text, self.sources = text, sources
        self.query = Source(QUERY, (Page(1, query),)) if query else None
        self.draft = Draft(text, [source.name for source in sources])
        self.scopes = Scopes(self.draft, sources)
        self._quoted: list[tuple[Span, Passage]] = []

    def findings(self) -> tuple[Finding, ...]:
        uses = [use for span in self.draft.quotes if (use := self._quotation(span))]
        items: list[Item] = []
        sums: list[Sum] = []
        for statement, mentions in zip(self.draft.statements, self.draft.mentions, strict=True):
            if mentions:
                self._read(statement, mentions, items, sums)
        _excuse_loose_sections(items)
        settle_results(Ledger(items), sums, self.draft.text, self._query_rates())
        uses += map(self._figure, items)
        citations = Citations(self.text, self.draft, self.scopes, uses).findings()
        return tuple(sorted([*(use.finding for use in uses), *citations], key=lambda each: (each.start, -each.end)))

    def _read(self, statement: Statement, mentions: list[Mention], items: list[Item], sums: list[Sum]) -> None:
        quantities = [mention.figure for mention in mentions if mention.figure.is_quantity]
        calculations = list(arithmetic.calculations(self.draft.text, quantities, statement.start, statement.end))
        operands = {quantities[place].start for each in calculations for place in each.operands}
        results = {quantities[each.result].start for each in calculations}
        found: dict[int, Item] = {}
        self._companions = tuple(mention.figure for mention in mentions[:_MOST_COMPANIONS])
        for mention in mentions:
            start = mention.figure.start
            if start in operands and start not in results:
                if not arithmetic.is_constant(mention.figure):
                    found[start] = self._item(mention.unlabelled(), as_printed=True)
            elif start in results or self.draft.is_claim(mention):
                mention = mention.unlabelled() if references.is_citing_column(statement) else mention
                found[start] = self._item(mention, as_printed=self.draft.units.scale is not None)
        items += found.values()
        sums += (Sum(each, quantities, found) for each in calculations)

    def _item(self, mention: Mention, as_printed: bool) -> Item:
        statement, figure = mention.statement, stated_figure(mention, self.draft.units)
        scope = self.scopes.at(figure.start)
        if not mention.label and not figure.is_quantity:
            scope = Scope(scope.sources)  # A date that only says when need not be on the cited page.
        claim = Claim(
            mention, figure, scope, as_printed, companions=self._companions, quoted=self._quoted_in(statement)
        )
        if mention.years:
            words = f"{statement.column} {statement.row} {self.draft.text[statement.start : statement.end]}"
            months = frozenset(month for month in periods.months_in(words) if month[0] in mention.years)
            is_fiscal = not months and _FISCAL.search(f"{words} {statement.lead} {statement.heading}") is not None
            claim = claim._replace(is_fiscal=is_fiscal, months=months if mention.is_dated else frozenset())
        support = self._in_quotation(claim) or support_for(claim, self.sources)
        if not support.is_firm and self.query and (given := self._in_query(claim, self.query)):
            support = given
        return Item(claim, support)

    def _quoted_in(self, statement: Statement) -> tuple[tuple[Source, Span], ...]:
        start, end = statement.line if statement.in_table else (statement.start, statement.end)
        first, last = (bisect_right(self._quoted, edge, key=lambda quoted: quoted[0][0]) for edge in (start, end))
        return tuple((passage.source, passage.span) for _, passage in self._quoted[first:last][:4])

    def _in_query(self, claim: Claim, query: Source) -> Support | None:
        """A query's examples ("e.g., 101% of principal") are not facts; a rate that it prescribes is."""
        support = support_for(claim._replace(scope=Scope((query,))), ())
        if support.fault or not support.match:
            return None
        before = query.text[max(support.match.reading.start - 60, 0) : support.match.reading.start]
        return None if _EXAMPLE.search(before) else support._replace(is_firm=True)

    def _query_rates(self) -> list[Rate]:
        query = self.query
        mentions = [each for statement in query.layout for each in query.mentions(statement)] if query else []
        return [
            Rate(operand_of(reading_of(query, each)), True)
            for each in mentions
            if query and conversion.is_rate(query.text, each.figure)
        ]

    def _in_quotation(self, claim: Claim) -> Support | None:
        """A figure inside a verbatim quotation is where the quotation is."""
        place = bisect_right(self._quoted, claim.figure.start, key=lambda quoted: quoted[0][0]) - 1
        if place < 0 or self._quoted[place][0][1] < claim.figure.end:
            return None
        source, (start, end), _ = self._quoted[place][1]
        at = source.text.find(claim.mention.figure.text.strip("$€£(")[:20], start, end)
        mention = source.mention_at(at) if at >= 0 else None
        found = match(claim.mention.figure, None, reading_of(source, mention), True) if mention else None
        return Support(None, found, None, True) if found and not found.conflict else None

    def _figure(self, item: Item) -> Use:
        found, fault = item.support.match, "derived" if item.formula or item.objection else item.support.fault
        source, span = (
            (found.reading.source, (found.reading.start, found.reading.mention.figure.end)) if found else (None, None)
        )
        return Use(reasons.figure_finding(item, self.text), item.claim.scope, source, span, fault)

    def _quotation(self, span: Span) -> Use | None:
        words = self.draft.plain[slice(*span)]
        length = quotations.word_count(words)
        if length < _SHORTEST_QUOTE:
            return None
        scope = self.scopes.at(span[1] - 1)
        passages = [each for source in scope.sources for each in quotations.verbatim(words, source)]
        cited = [
            each
            for each in passages
            if scope.holds(each.source, each.span[0]) or scope.holds(each.source, each.span[1] - 1)
        ]
        others = [source for source in (*self.sources, self.query) if source and source not in scope.sources]
        passages = cited or passages or [each for source in others for each in quotations.verbatim(words, source)]
        if passages:
            source, match_span, _ = passages[0]
            place = reasons.where(source, match_span[0])
            if cited or source is self.query:
                self._quoted.append((span, passages[0]))
                return Use(
                    reasons.finding(
                        "quote", self.text, span, "found", f"It is quoted verbatim {place}.", source, match_span
                    ),
                    scope,
                    source,
                    match_span,
                    None,
                )
            fault = "page" if source in scope.sources else "document"
            named = reasons.cited_names(scope) if fault == "document" else None
            reason = f"It is {place}, and not in {named or 'the place cited'}."
            return Use(
                reasons.finding("quote", self.text, span, "misplaced", reason, source, match_span, None, named),
                scope,
                source,
                match_span,
                fault,
            )
        near = quotations.nearest(words, scope.sources)
        if near:
            found = reasons.finding(
                "quote",
                self.text,
                span,
                "unsupported",
                f"The quotation is altered: {near.difference}.",
                near.source,
                near.span,
            )
            return Use(found, scope, near.source, near.span, "reworded")
        if length == _SHORTEST_QUOTE and not self.draft.is_attributed(span):
            return None
        return Use(
            reasons.finding("quote", self.text, span, "unsupported", "These words are in no source."),
            scope,
            None,
            None,
            "absent",
        )


def _excuse_loose_sections(items: list[Item]) -> None:
    """A section is often cited for the main figure of a sentence only. A page is held to all of them."""
    borne_out = {item.claim.scope.cited for item in items if item.support.fault is None and item.claim.scope.spans}
    for item in items:
        cited = item.claim.scope.cited
        if item.support.fault == "page" and cited in borne_out and all(each.kind != "page" for each in cited):
            item.support = item.support._replace(fault=None)


_EXAMPLE = re.compile(r"(?:e\.g\.|such as|for example|for instance|like)[^.;)]*\Z")
