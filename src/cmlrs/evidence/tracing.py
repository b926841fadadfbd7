"""Trace every figure, quotation and citation of a draft to its sources."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from cmlrs.documents.document import Document, Page
from cmlrs.errors import CmlrsError
from cmlrs.evidence.arithmetic import conversion, working
from cmlrs.evidence.arithmetic.settling import Calculator
from cmlrs.evidence.citations.checking import citation_findings
from cmlrs.evidence.citations.quotes import Quotes
from cmlrs.evidence.citations.scope import Scope, Scopes
from cmlrs.evidence.explain import figure_outcome
from cmlrs.evidence.facts.draft import Draft
from cmlrs.evidence.facts.fact import Fact, column_terms
from cmlrs.evidence.findings import Finding
from cmlrs.evidence.gathering import Evidence
from cmlrs.evidence.match.search import Claim, Search
from cmlrs.evidence.outcomes import Outcome
from cmlrs.evidence.parse import references
from cmlrs.evidence.parse.figures import Figure
from cmlrs.evidence.parse.formulas import Chain, Operation, chains_in, is_constant, leaves
from cmlrs.evidence.parse.numerals import NUMERAL
from cmlrs.evidence.parse.words import SUBJECTS, fold, terms
from cmlrs.evidence.source import QUERY, Passage, Source, leading_sources, source_of

MAX_NUMBERS = 25_000  # in an output; a memo of a hundred pages has a fifth of that

_EXAMPLE = re.compile(r"(?:e\.g\.|such as|for example|for instance|like)[^.;)]*\Z")
_COMPANY = re.compile(
    r"\b([A-Z][a-z]{3,})(?: [A-Z][\w&]+){0,3}(?=['’]s\b| (?:had|reported|posted|generated|earned|recorded)\b)"
)
_OF_A_RESULT = re.compile(
    r"(?i)margin|ratio|total|combined|together|average|premium|cover|leverage|\bfcf\b|free cash|ebitda|net debt"
)
_MOST_COMPANIONS, _MOST_NEIGHBOURS = 6, 4


def trace(text: str, documents: Sequence[Document], *, query: str | None = None) -> tuple[Finding, ...]:
    """The findings in the draft's order. `query` is the request that it answers, which may give figures and periods."""
    tracer = Tracer(text, documents, query or "")
    outcomes = [*tracer.quotes.outcomes, *tracer.figure_outcomes()]
    outcomes += citation_findings(tracer.draft, tracer.scopes, outcomes)
    outcomes.sort(key=lambda outcome: (outcome.span[0], -outcome.span[1]))
    return tuple(outcome.finding(text) for outcome in outcomes)


class Tracer:
    """Gathers the evidence on each figure of one draft."""

    def __init__(self, text: str, documents: Sequence[Document], query: str) -> None:
        if next(islice(NUMERAL.finditer(text), MAX_NUMBERS, None), None):
            raise CmlrsError(f"The output has more numbers than the limit of {MAX_NUMBERS:,}", "Check it in parts.")
        self._sources = [source_of(document) for document in documents if document.pages]
        self._query = Source(QUERY, (Page(1, query),)) if query.strip() else None
        self._leading = set(leading_sources(text, self._sources))
        self._asked = terms(query)
        self.draft = draft = Draft(text, [source.name for source in self._sources], query)
        self.scopes = Scopes(draft, self._sources)
        self.quotes = Quotes(draft, self.scopes, self._sources, self._query)
        quantities = [fact.figure for facts in draft.facts for fact in facts if fact.figure.is_quantity]
        chains = [chain for chain in chains_in(draft.text, quantities) if not chain.is_aside or working.adds_up(chain)]
        self._operands, self._results = _roles(chains)
        self._operand_digits = {figure.printed for figure in self._operands.values()}
        self.evidence = [each for index in range(len(draft.facts)) for each in self._read(index)]
        Calculator(draft.text, self.evidence, [*filter(None, [self._query]), *self._sources]).settle(chains)

    def _read(self, index: int) -> Iterator[Evidence]:
        draft = self.draft
        for fact in draft.facts[index]:
            figure = fact.figure
            is_operand = figure.start in self._operands
            if is_constant(figure) if is_operand else not (figure.start in self._results or draft.is_claim(fact)):
                continue
            claim = self._claim(fact, index, is_operand)
            is_rate = conversion.is_rate(draft.text, figure) or (is_operand and self._converts(fact, index))
            evidence = Evidence(claim, self._sources, self.quotes.fact_for(figure), is_own_rate=is_rate)
            evidence.noted_scale = draft.units.scale
            evidence.is_copied = fact.is_cell or figure.printed in self._operand_digits
            evidence.stranger, evidence.asked = self._stranger(fact), self._in_query(claim)
            yield evidence

    def _claim(self, fact: Fact, index: int, is_operand: bool) -> Claim:
        draft, statement = self.draft, fact.statement
        scope = self.scopes.at(fact.figure.start)
        around = fact.frame | terms(statement.heading) | self._asked
        if fact.name.isdisjoint(SUBJECTS):  # With a line item of its own, it does not go on from the sentence before.
            around |= terms(statement.previous)
        if fact.is_cell:
            fact = fact._replace(name=fact.name | column_terms(statement.column))
        is_citing = references.is_citing_column(statement) or references.is_source_line(draft.plain, statement)
        if is_operand or is_citing:  # The words around it are about something else.
            around |= fact.name
            fact = Fact(fact.figure, statement, is_when=not fact.figure.is_quantity)
        if fact.is_when:
            scope = Scope(scope.sources)  # It need not be on the cited page.
        near = (other for facts in draft.facts[max(index - 4, 0) : index + 5] for other in facts)
        beside = (
            (other for other in near if other.statement.line == statement.line)
            if statement.in_table
            else draft.facts[index]
        )
        companions = [other.figure for other in beside if other.span != fact.span and other.figure.is_quantity]
        companions.sort(key=lambda figure: abs(figure.start - fact.figure.start))
        return Claim(
            fact,
            around,
            scope,
            tuple(each for each in scope.sources if each in self._leading)
            if len(scope.sources) == len(self._sources)
            else scope.sources,
            tuple(companions[:_MOST_COMPANIONS]),
            tuple(self._neighbours(fact, index)),
            self.draft.gives_otherwise(fact),
            _is_result(fact),
            is_operand or is_citing,
            draft.text[statement.start : statement.end],
            self.quotes.beside(statement),
        )

    def _neighbours(self, fact: Fact, index: int) -> list[Figure]:
        """The nearest figures in the other sentences of its paragraph or list, or in the other rows of its column."""
        statement = fact.statement
        reach = 12 if statement.in_table else 2
        others = (other for facts in self.draft.facts[max(index - reach, 0) : index + reach + 1] for other in facts)
        figures = [
            other.figure
            for other in others
            if other.statement is not statement
            and other.statement.place == statement.place
            and other.figure.kind in ("amount", "number", "percent")
        ]
        return sorted(figures, key=lambda figure: abs(figure.start - fact.figure.start))[:_MOST_NEIGHBOURS]

    def _converts(self, fact: Fact, index: int) -> bool:
        """Whether a bare operand turns one currency into another, as in "SEK 150m ÷ 11.50 = EUR 13.04m"."""
        currencies = {other.figure.currency for other in self.draft.facts[index]} - {None}
        return fact.figure.kind == "number" and not fact.figure.scale and len(currencies) > 1

    def _stranger(self, fact: Fact) -> str:
        """A company that the figure is said to be of, if neither the sources nor the question name it."""
        for found in _COMPANY.finditer(self.draft.text, fact.statement.start, fact.figure.start):
            word = fold(found[1])
            known = [*self._sources, *filter(None, [self._query])]
            if terms(word) and not any(
                word in source.name_words or any(map(source.uses, terms(word))) for source in known
            ):
                return found[0]
        return ""

    def _in_query(self, claim: Claim) -> Fact | None:
        """An example ("e.g., 101% of principal") is not a fact."""
        if (query := self._query) is None or not any(map(str.isdigit, query.text)):
            return None
        matches = Search(claim._replace(scope=Scope((query,)), leading=(query,)), [query]).matches()
        facts = (match.fact for match in matches if not match.conflict)
        return next(
            (fact for fact in facts if not _EXAMPLE.search(query.text, max(fact.span[0] - 60, 0), fact.span[0])), None
        )

    def figure_outcomes(self) -> Iterator[Outcome]:
        """A figure that only carries an earlier slip has no finding of its own."""
        borne_out = {
            each.claim.scope.cited for each in self.evidence if each.decision.cause is None and each.claim.scope.spans
        }
        for each in self.evidence:
            if each.follows:
                continue
            fault = self._fault(each)
            scope = each.claim.scope
            # A section is often cited for the main figure of a sentence only.
            is_excused = (
                fault == "page" and scope.cited in borne_out and all(cited.kind != "page" for cited in scope.cited)
            )
            if is_excused or fault == "section":  # In the right section, only the page's citation is at fault.
                each.matches = [match._replace(is_cited=True) for match in each.matches]
                each.reconsider()
                fault = None if is_excused else fault
            yield figure_outcome(each, fault)

    def _fault(self, evidence: Evidence) -> str | None:
        """What the figure's citation has to answer for."""
        cause, shown, scope = evidence.decision.cause, evidence.decision.shown, evidence.claim.scope
        if cause == "place" and shown and shown.source:
            if shown.source not in scope.sources:
                return "document"
            return "section" if self.scopes.in_cited_section(scope, Passage(shown.source, shown.span)) else "page"
        return "absent" if cause in ("absent", "contradicted", "last-digit") and not evidence.decision.value else None


def _is_result(fact: Fact) -> bool:
    """Whether a figure reads as something worked out."""
    is_ratio = fact.is_change or bool(fact.share_of) or fact.figure.kind == "multiple"
    return fact.figure.is_quantity and (is_ratio or _OF_A_RESULT.search(fact.wording) is not None)


def _roles(chains: Sequence[Chain]) -> tuple[dict[int, Figure], set[int]]:
    """The operands of written arithmetic by their places, and the places of its results."""
    operands: dict[int, Figure] = {}
    results: set[int] = set()
    for chain in chains:
        for step in chain.steps:
            figures = [leaf for leaf in leaves(step) if isinstance(leaf, Figure)]
            if isinstance(step, Operation) and len(chain.steps) > 1:
                operands |= {figure.start: figure for figure in figures}
            elif isinstance(step, Figure) and len(chain.steps) > 1:
                results.add(step.start)
    return operands, results
