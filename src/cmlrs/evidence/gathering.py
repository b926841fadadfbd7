"""Gather the evidence on each figure of a draft: from the sources, its working, and what can be computed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cmlrs.evidence.arithmetic import values
from cmlrs.evidence.arithmetic.values import Value
from cmlrs.evidence.decide import Decision, decide, status_of
from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.match import rules
from cmlrs.evidence.match.search import Candidate, Claim, Search
from cmlrs.evidence.parse.figures import Figure
from cmlrs.evidence.parse.rounding import significant_step
from cmlrs.evidence.source import Source

_UNRIVALLED = 7.0  # a strength


@dataclass(eq=False)
class Evidence:
    """What is known of one figure. `decide` weighs it."""

    claim: Claim
    sources: Sequence[Source]
    quoted: Fact | None = None  # the source's own figure, where the draft quotes it verbatim
    asked: Fact | None = None  # the question's figure, where the question gives it
    stranger: str = ""  # a company that the draft says it of, and that no source names
    noted_scale: float | None = None  # from a note such as "all figures in millions", or from the question
    is_copied: bool = False  # whether it is in a table or in working, where bare digits are usual
    is_own_rate: bool = False  # whether it is an exchange rate
    working: Value | None = None  # what the working that the draft shows for it comes to
    working_holds: bool = False
    bad_operand: Figure | None = None
    computed: Value | None = None  # a result that its wording names, and that it equals
    is_named_result: bool = False  # whether `computed` is from the rows that it names, and not from figures nearby
    is_guess: bool = False  # whether `computed` is from figures nearby, in a way that its wording leaves open
    expected: Value | None = None  # the likeliest such result, where it equals none
    against_base: Value | None = None  # what a premium comes to over the price beside it, if that is not what it says
    is_anchored: bool = False  # whether `expected` is from the very row that the figure beside it was found in
    carried: list[Figure] = field(default_factory=list)  # the later figures that only repeat its slip or follow from it
    follows: "Evidence | None" = None  # the slip that it is carried from
    _decision: Decision | None = None

    @cached_property
    def search(self) -> Search:
        return Search(self.claim, self.sources)

    @cached_property
    def matches(self) -> list[Candidate]:
        return self.search.matches()

    @cached_property
    def rival(self) -> Candidate | None:
        """The strongest fact with another value. Against a match that is beyond doubt, only its own row is tried."""
        if self.claim.in_working or self.claim.fact.is_when:
            return None
        match = next((each for each in self.matches if not each.conflict), None)
        return next(iter(self.search.rivals(match, anywhere=not match or match.strength < _UNRIVALLED)), None)

    @cached_property
    def figure(self) -> Figure:
        return self.claim.fact.figure

    @property
    def digits(self) -> int:
        """How many significant digits it has."""
        figure = self.figure
        step = figure.step if figure.step < (figure.scale or 1) else significant_step(figure)
        return len(str(round(abs(figure.value) / step))) if figure.is_quantity else 8

    @property
    def decision(self) -> Decision:
        if self._decision is None:
            self._decision = decide(self)
        return self._decision

    @property
    def contradicts_itself(self) -> bool:
        return rules.contradicts_itself(self.claim.fact)

    def is_shown(self, rule: str, match: Candidate) -> bool:
        return rules.shows(rule, self.claim.fact, match.fact)

    def may_omit(self, scale: float) -> bool:
        """Whether it may give a table's digits without that table's scale."""
        return self.is_copied or self.noted_scale == scale

    def reconsider(self) -> None:
        """Call this after adding evidence."""
        self._decision = None

    @property
    def is_settled(self) -> bool:
        return self.decision.cause in (None, "place")

    @property
    def fails(self) -> bool:
        return not self.is_settled and status_of(self.decision.cause) != "unconfirmed"

    @property
    def value(self) -> Value | None:
        """The exact value behind it, unless it fails."""
        decision, figure = self.decision, self.figure
        if self.fails or not figure.is_quantity:
            return None
        own_rate = figure.text if decision.cause == "own-rate" and not decision.value else ""
        stated = Value(
            figure.value, figure.kind, figure.text, decision.shown, currency=figure.currency, own_rate=own_rate
        )
        if decision.value:
            number = next(iter(decision.value.as_kind(figure)), figure.value)
            stated = stated._replace(number=number, own_rate=decision.value.own_rate)
        elif decision.shown and (fact := values.of_fact(decision.shown)).number:
            omits_scale = decision.match and decision.match.same and decision.match.same.omitted
            is_bare = figure.kind == "number" and not figure.scale and fact.kind != "percent"
            if omits_scale or is_bare or abs(abs(fact.number) - abs(figure.value)) <= figure.step:
                stated = stated._replace(number=fact.number, kind=fact.kind if is_bare else figure.kind)
        return stated._replace(is_change=self.claim.fact.is_change)

    def anchors(self) -> Iterator[Fact]:
        """The source's facts that could equally be its evidence, such as one total in two tables."""
        if match := self.decision.match:
            for each in self.matches:
                is_kept = not each.conflict or each.conflict.cause == "direction"
                if each is match or (is_kept and each.score >= match.score - 1):
                    yield each.fact
