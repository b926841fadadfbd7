"""Whether the sources give a stated figure, under the stated label and period and in the cited place."""

from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple

from cmlrs.evidence import occurrences
from cmlrs.evidence.claims import Claim, Support
from cmlrs.evidence.readings import Match
from cmlrs.evidence.search import Search
from cmlrs.evidence.source import Source

_CONTESTED = 4  # occurrences of a value that are weighed against rivals
_TELLING = ("period", "scale", "currency", "sign", "label")  # the faults that say most, first


class _Hit(NamedTuple):
    search: Search
    match: Match

    @property
    def strength(self) -> float:
        return self.search.strength(self.match)

    @property
    def is_cited(self) -> bool:
        return self.search.claim.scope.holds(self.search.source, self.match.reading.start)


def support_for(claim: Claim, sources: Sequence[Source]) -> Support:
    """The cited sources are searched first, and the others only to say where the figure really is."""
    searches = [Search(claim, source) for source in claim.scope.sources]
    hits = []
    for search in searches:
        for found in search.matches():
            if search.is_plainly(found):
                return Support(None, found, is_firm=True)
            hits.append(_Hit(search, found))
    cited = _best([hit for hit in hits if hit.is_cited])
    if cited and cited.fault is None:
        return cited
    elsewhere = _best([hit for hit in hits if not hit.is_cited])
    if elsewhere and elsewhere.fault is None:
        return elsewhere._replace(fault="page")
    if faults := [each for each in (cited, elsewhere, _conflicting(hits)) if each and each.fault in _TELLING]:
        return min(faults, key=lambda each: _TELLING.index(each.fault or ""))
    others = (Search(claim, source) for source in sources if source not in claim.scope.sources)
    foreign = _best([_Hit(search, found) for search in others for found in search.matches()])
    if foreign and foreign.fault is None and not foreign.is_coincidence:
        return foreign._replace(fault="document")
    return _absent(searches, cited or elsewhere)


def _best(hits: list[_Hit]) -> Support | None:
    """Once the likeliest occurrence is ruled out, another counts only if it fits as well as what ruled it out."""
    clean = [hit for hit in hits if not hit.match.conflict]
    first: Support | None = None
    needed = 0.0
    for search, found in nlargest(_CONTESTED, clean, key=lambda hit: hit.strength) if len(clean) > 1 else clean:
        support = search.weigh(found)
        if support.fault is None and search.label.fit(found.reading.mention).recall >= needed:
            return support
        if first is None and support.fault != "chance":
            needed = max(search.label.fit(support.rival.mention).recall - 0.15, 0.5) if support.rival else 0.5
        first = first or support
    return first


def _conflicting(hits: list[_Hit]) -> Support | None:
    """The same digits in another scale, currency or sign, unless that looks like a coincidence."""
    hit = max((hit for hit in hits if hit.match.conflict), key=lambda hit: hit.strength, default=None)
    if hit is None:
        return None
    is_labelled = hit.search.label.fit(hit.match.reading.mention).recall >= (0.5 if hit.match.is_exact else 0.7)
    is_telling = is_labelled or (hit.match.is_exact and not occurrences.is_coincidence(hit.search.claim, hit.match))
    return Support(hit.match.conflict, hit.match, is_firm=is_labelled) if is_telling else None


def _absent(searches: list[Search], coincidence: Support | None) -> Support:
    nearest = [(search, rival) for search in searches if (rival := search.nearest())]
    if not nearest:
        return coincidence or Support("absent")
    search, rival = max(nearest, key=lambda pair: pair[0].closeness(pair[1]))
    return Support("absent", None, rival, is_contradicted=search.label.is_all_in(rival.mention))
