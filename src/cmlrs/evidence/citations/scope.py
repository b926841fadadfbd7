"""The part of the sources that an output says a statement comes from."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from cmlrs.evidence.citations import places
from cmlrs.evidence.citations.places import Place
from cmlrs.evidence.facts.draft import Cited, Draft
from cmlrs.evidence.parse.references import Reference
from cmlrs.evidence.parse.words import fold
from cmlrs.evidence.source import Passage, Source

_CAPITALISED = re.compile(r"\b[A-ZÅÄÖØÆÉ][^\W\d_]{2,}")
_CONTRAST = re.compile(r"\b(?i:unlike|others|peers|whereas|respectively|elsewhere)\b")
_COMPARED = re.compile(r"\b(?:from|compared? (?:to|with)|versus|vs\.?|against|than)[\s(]+(?:about )?\Z")
_SECTIONS = ("section", "title")
_OFTEN = 10  # times
_RARER_ELSEWHERE = 8  # times, for a word to be one document's name


class Scope(NamedTuple):
    sources: tuple[Source, ...]
    spans: tuple[Place, ...] = ()  # none when any part of those sources will do
    cited: Cited = ()

    def holds(self, source: Source, position: int) -> bool:
        if source not in self.sources:
            return False
        return not self.spans or any(
            place.source is source and place.span and place.span[0] <= position < place.span[1] for place in self.spans
        )

    def overlaps(self, passage: Passage) -> bool:
        source, (start, end) = passage
        return self.holds(source, start) or self.holds(source, end - 1)


class Scopes:
    """Resolves an output's references against its sources, once each."""

    def __init__(self, draft: Draft, sources: Sequence[Source]) -> None:
        self._draft, self._sources = draft, tuple(sources)
        self._places: dict[tuple[object, ...], list[Place]] = {}
        self._owners: dict[str, Source | None] = {}

    def at(self, position: int) -> Scope:
        """Pages say more than sections, so they decide where both are cited."""
        cited = self._draft.cited_for(position)
        named = tuple(dict.fromkeys(source for reference in cited for source in self.documents(reference)))
        sources = named or self._named_in_words(position) or self._sources
        has_page = any(reference.kind == "page" for reference in cited)
        spans = self._spans(cited, sources, ("page",) if has_page else _SECTIONS)
        return Scope(sources, spans if all(place.span for place in spans) else (), cited)

    def in_cited_section(self, scope: Scope, passage: Passage) -> bool:
        spans = self._spans(scope.cited, scope.sources, _SECTIONS)
        return bool(spans) and Scope(scope.sources, spans).overlaps(passage)

    def _spans(self, cited: Cited, sources: Sequence[Source], kinds: tuple[str, ...]) -> tuple[Place, ...]:
        return tuple(place for each in cited if each.kind in kinds for place in self.places(each, cited, sources))

    def documents(self, reference: Reference) -> list[Source]:
        is_number = reference.kind == "footnote" and reference.name not in self._draft.footnotes
        if reference.kind == "document" or (is_number and reference.name.isdigit()):
            return places.documents_named(reference, self._sources)
        return []

    def places(self, reference: Reference, cited: Cited, sources: Sequence[Source]) -> list[Place]:
        """A page or section belongs to the document named just before it, or else to any of `sources`."""
        before = [other for other in cited if other.kind == "document" and 0 <= reference.start - other.end < 60]
        found = []
        for source in (self.documents(before[-1]) if before else ()) or sources:
            key = (source, reference.kind, reference.targets)
            if key not in self._places:
                self._places[key] = places.places_of(reference, source)
            found += self._places[key]
        return found

    def _named_in_words(self, position: int) -> tuple[Source, ...]:
        """The documents whose issuer a statement, its row, its column or its heading names."""
        if len(self._sources) < 2:
            return ()
        statement = self._draft.statements[self._draft.index_at(position)]
        text = self._draft.text
        if _COMPARED.search(text, max(statement.start, position - 24), position) or _CONTRAST.search(
            text, statement.start, statement.end
        ):
            return ()
        own = f"{statement.row} {self._draft.text[statement.start : statement.end]}"
        named = self._named_by(statement.column) or self._named_by(own)
        if not named and not self._named_by(
            self._draft.text[max(statement.line[0], statement.start - 600) : statement.start]
        ):
            above = self._named_by(statement.lead) or self._named_by(statement.heading.partition("\n")[0])
            return above if len(above) == 1 else ()
        return named

    def _named_by(self, words: str) -> tuple[Source, ...]:
        owners = (self._owner(fold(word)) for word in _CAPITALISED.findall(words))
        return tuple(dict.fromkeys(filter(None, owners)))

    def _owner(self, word: str) -> Source | None:
        """The one document that has this word in its name or its issuer's, and uses it far more than any other does."""
        if word not in self._owners:
            files = [source for source in self._sources if word in source.name_words]
            is_its_name = len(files) == 1 and self._is_particular(word, files[0])
            self._owners[word] = files[0] if is_its_name else self._compared.get(word)
        return self._owners[word]

    def _is_particular(self, word: str, source: Source, least: int = 1) -> bool:
        """Whether one source writes a word as a name, and the others hardly at all."""
        own = source.folded.count(f" {word} ")
        others = (other.folded.count(f" {word} ") for other in self._sources if other is not source)
        return (
            own >= least
            and source.text.count(f" {word}") * 4 < own
            and all(own > _RARER_ELSEWHERE * each for each in others)
        )

    @cached_property
    def _compared(self) -> dict[str, Source]:
        """The companies that the title sets side by side, even where a filing does not open with its own name."""
        title = self._draft.text.lstrip().partition("\n")[0] if len(self._sources) < _OFTEN else ""
        owners = {
            word: source
            for word in map(fold, _CAPITALISED.findall(title[:200]))
            for source in self._sources
            if self._is_particular(word, source, _OFTEN)
        }
        return owners if len(set(owners.values())) == len(self._sources) else {}
