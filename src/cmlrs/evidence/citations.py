"""Whether each cited page, section or document exists, and holds what it is cited for."""

from collections.abc import Sequence
from typing import NamedTuple

from cmlrs.evidence import reasons
from cmlrs.evidence.draft import Draft
from cmlrs.evidence.findings import Finding, Status
from cmlrs.evidence.places import Place
from cmlrs.evidence.references import Reference
from cmlrs.evidence.scope import Scope, Scopes
from cmlrs.evidence.source import Source
from cmlrs.evidence.statements import Span
from cmlrs.evidence.terms import terms

_FORMS = frozenset(("S-1", "S-3", "S-4", "S-8", "S-11", "F-1", "F-3", "F-4"))  # read as a form's name if no page has it
_FEWEST_TERMS = 4  # of a statement without figures, for its wording to show where it comes from
_ABSENT, _PRESENT = 0.3, 0.75  # shares of that wording


class Use(NamedTuple):
    """A figure or quotation that a reference was cited for."""

    finding: Finding
    scope: Scope
    source: Source | None
    span: Span | None
    fault: str | None


class Citations:
    def __init__(self, text: str, draft: Draft, scopes: Scopes, uses: Sequence[Use]) -> None:
        self._text, self._draft, self._scopes = text, draft, scopes
        self._uses: dict[Reference, list[Use]] = {}
        for use in uses:
            for reference in use.scope.cited:
                self._uses.setdefault(reference, []).append(use)

    def findings(self) -> list[Finding]:
        return [found for reference in self._draft.references if (found := self._check(reference))]

    def _finding(
        self, reference: Reference, status: Status, reason: str, source: Source | None = None, match: Span | None = None
    ) -> Finding:
        return reasons.finding("citation", self._text, (reference.start, reference.end), status, reason, source, match)

    def _check(self, reference: Reference) -> Finding | None:
        if reference.kind in ("document", "link"):
            return self._document(reference)
        if reference.kind != "footnote":
            return self._place(reference)
        if all(mark in self._draft.footnotes for mark, _ in reference.targets):
            return None  # The references in its text are checked in its stead.
        if self._scopes.documents(reference):
            return self._document(reference)
        is_certain = reference.name.startswith("^") or bool(self._draft.footnotes)
        return (
            self._finding(reference, "unsupported", "The output never says what this footnote is.")
            if is_certain
            else None
        )

    def _document(self, reference: Reference) -> Finding:
        sources = self._scopes.documents(reference)
        if not sources:
            outside = "It links to something outside the sources, which was not checked."
            return self._finding(
                reference, "unsupported", outside if reference.kind == "link" else "There is no such source."
            )
        return self._against_uses(reference, ("document",)) or self._finding(
            reference, "found", f"It is the source {sources[0].name}.", sources[0]
        )

    def _place(self, reference: Reference) -> Finding | None:
        uses = self._uses.get(reference, [])
        scope = uses[0].scope if uses else self._scopes.at(reference.start - 1)
        places = self._scopes.places(reference, scope.cited, scope.sources)
        if not places:
            is_form = self._text[reference.start : reference.end] in _FORMS
            return None if is_form else self._finding(reference, "unsupported", _missing(reference, scope.sources))
        if objection := self._against_uses(reference, ("page", "document")):
            return objection
        if uses and all(use.fault in ("absent", "chance") for use in uses):
            return self._finding(
                reference,
                "unsupported",
                f"The place exists, but does not give {_named(uses[0])}.",
                places[0].source,
                _opening(places[0]),
            )
        for use in uses:
            if use.source and use.span and Scope(scope.sources, tuple(places)).holds(use.source, use.span[0]):
                return self._finding(reference, "found", f"It holds {_named(use)}.", use.source, use.span)
        return (None if uses else self._by_wording(reference, scope)) or self._exists(reference, places)

    def _against_uses(self, reference: Reference, faults: tuple[str, ...]) -> Finding | None:
        for use in self._uses.get(reference, ()):
            if use.fault in faults and use.source and use.span:
                reason = f"It does not hold {_named(use)}, which is {reasons.where(use.source, use.span[0])}."
                return self._finding(reference, "misplaced", reason, use.source, use.span)
        return None

    def _exists(self, reference: Reference, places: list[Place]) -> Finding:
        place = places[0]
        if place.span is None:
            reason = f"{place.source.name} names it, but does not show where it starts and ends."
        else:
            reason = f"It exists {reasons.where(place.source, _opening(place)[0])}."
        return self._finding(reference, "found", reason, place.source, _opening(place))

    def _by_wording(self, reference: Reference, scope: Scope) -> Finding | None:
        """A statement without figures is misplaced if little of it is on the cited pages, and nearly all in one other sentence."""
        if reference.kind != "page" or not scope.spans:
            return None
        said = self._draft.wording_cited_by(reference)
        for source in {place.source: None for place in scope.spans}:
            weights = {term: source.rarity(term) for term in sorted(terms(said))}
            known = {term: weight for term, weight in weights.items() if weight}
            total = sum(known.values())
            held = sum(
                weight
                for term, weight in known.items()
                if any(scope.holds(other, at) for other in scope.sources for at in _starts(other, term))
            )
            if len(known) < _FEWEST_TERMS or held > _ABSENT * total:
                return None
            rarest = sorted(known, key=known.__getitem__)[-3:]
            segments = sorted(frozenset().union(*map(source.segments_with, rarest)))
            scores = {
                each: sum(weight for term, weight in known.items() if each in source.segments_with(term))
                for each in segments
            }
            best = max(scores, key=scores.__getitem__)
            if scores[best] >= _PRESENT * total:
                start, end = source.segment_span(best)
                reason = f"The cited page says little of this; the wording is {reasons.where(source, start)}."
                return self._finding(
                    reference, "misplaced", reason, source, (start, start + len(source.text[start:end].rstrip()))
                )
        return None


def _starts(source: Source, term: str) -> list[int]:
    return [source.segment_span(segment)[0] for segment in source.segments_with(term)]


def _opening(place: Place) -> Span:
    """The first words of a place."""
    start = place.at or (place.span[0] if place.span else 0)
    words = place.source.text[start : start + 80].partition("\n")[0]
    return start, start + max(len(words.rstrip() if len(words) < 80 else words.rpartition(" ")[0]), 1)


def _named(use: Use) -> str:
    return use.finding.text if use.finding.kind == "figure" else "the quotation"


def _missing(reference: Reference, sources: Sequence[Source]) -> str:
    what = "page" if reference.kind == "page" else "section"
    if len(sources) != 1:
        return f"No source has such a {what}."
    source = sources[0]
    if what == "page" and len(source.pages) == 1:
        return f"{source.name} is not divided into pages, and nothing in it shows such a page."
    return f"{source.name} has no such {what}" + (
        f"; its last is {reasons.page_name(source.pages[-1])}." if what == "page" else "."
    )
