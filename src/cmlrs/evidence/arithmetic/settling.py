"""Settle the figures of a draft that are results: of its working, of what it names, or of the figures beside them."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from cmlrs.evidence.arithmetic import beside, conversion, named, securities, values, working
from cmlrs.evidence.arithmetic.operands import GENERIC, Operands
from cmlrs.evidence.arithmetic.series import measure_named
from cmlrs.evidence.arithmetic.values import Value
from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.facts.source_facts import facts_of
from cmlrs.evidence.gathering import Evidence
from cmlrs.evidence.match.labels import are_opposed
from cmlrs.evidence.parse.figures import Figure
from cmlrs.evidence.parse.formulas import Chain, Expression, Named, Operation, leaves, parts
from cmlrs.evidence.parse.units import same_currency
from cmlrs.evidence.parse.words import LINE_ITEMS, terms
from cmlrs.evidence.source import Source

_WHOLLY = 0.9
_ROUNDING = 0.15  # The logarithm of a figure is this far from that of its roughest rounding.
_MOST_ANCHORS, _MOST_READINGS, _MOST_RESULTS = 4, 60, 60
_FARTHEST = 1.2  # times. A result that is further out is of something else, and is not offered as a correction.


class Calculator:
    def __init__(self, text: str, evidence: Sequence[Evidence], rate_sources: Sequence[Source]) -> None:
        self._text, self._all, self._rate_sources = text, evidence, rate_sources
        self._by_start = {each.figure.start: each for each in evidence}
        self._digits = {start: _leading(each.figure) for start, each in self._by_start.items()}
        self._operands = Operands(text, evidence)
        self._worked: list[Evidence] = []  # the results of working, which may be repeated anywhere

    def settle(self, chains: Sequence[Chain]) -> None:
        """Go in the draft's order, so that a later line can use an earlier result. Later rounds look ahead."""
        steps = {start: step for each in chains for start, step in _results_of(each)}
        for is_last in (False, True, True):
            has_news = False
            for each in self._all:
                if each.figure.start in steps and not each.working:
                    self._by_working(each, *steps[each.figure.start])
                if not (each.working or each.follows) and each.figure.is_quantity and not is_last:
                    self._by_own_row(each)
                    self._by_own_base(each)
                if not (each.working or each.follows or each.is_settled) and each.figure.is_quantity:
                    self._by_wording(each, is_last)
                    has_news |= is_last and each.is_settled
            if is_last and not has_news:
                break
        self._flag_repeats()

    def _flag_repeats(self) -> None:
        """Flag every repeat of an amount that was worked out from a figure that the sources do not support."""
        for result in (each for each in self._all if each.bad_operand and each.working_holds and not each.follows):
            for other in self._operands.around(result):
                is_repeat = other.figure.value == result.figure.value and other.figure.kind == result.figure.kind
                if is_repeat and not other.working and not other.claim.in_working:
                    other.working, other.working_holds, other.bad_operand = result.working, True, result.bad_operand
                    other.reconsider()

    # Working that is shown

    def _by_working(self, result: Evidence, earlier: list[Expression], is_whole: bool) -> None:
        """`earlier` are the steps before it. If it is only a part of a step, it must equal a part of one of them."""
        figure = result.figure
        if not is_whole and self._repeats(result, within_working=True):
            return
        expressions = (
            [step for step in reversed(earlier) if isinstance(step, Operation)]
            if is_whole
            else [part for step in reversed(earlier) for part in parts(step)]
        )
        tried = [
            (each, value) for each in expressions for value in working.results_of(each, figure, self._known_at(figure))
        ]
        held = next(((each, value) for each, value in tried if working.equals(value, figure)), None)
        held = held or next(
            (
                pair
                for pair in tried
                if working.is_cut_short(pair[1], figure) and self._is_rounded_later(result, pair[1], is_whole)
            ),
            None,
        )
        shown = [(each, value) for each, value in tried if not any(isinstance(leaf, Named) for leaf in leaves(each))]
        if not held and (not shown or (not is_whole and result.is_settled)):
            return
        candidates = [pair for pair in shown if pair[0] is shown[0][0]] if is_whole else shown
        expression, value = held or min(candidates, key=lambda each: abs(abs(each[1].number) - abs(figure.value)))
        operands = [
            each for leaf in leaves(expression) if isinstance(leaf, Figure) and (each := self._by_start.get(leaf.start))
        ]
        slip = next((each.follows or each for each in operands if each.follows or _is_slip(each)), None)
        if slip and (right := [pair for pair in tried if working.equals(pair[1], figure) and self._is_sound(pair[0])]):
            value, slip, operands = right[0][1], None, []
        own_rate = next((each.figure.text for each in operands if each.decision.cause == "own-rate"), "")
        result.working, result.working_holds = value._replace(own_rate=own_rate), held is not None
        result.bad_operand = next((each.figure for each in operands if each.fails), None)
        self._worked.append(result)
        if slip and held:
            _carry(slip, result)
        result.reconsider()

    def _is_rounded_later(self, result: Evidence, value: Value, is_whole: bool) -> bool:
        """Whether a result is only a step: it is part of a longer sum, or is given again with fewer digits."""
        exact = value._replace(kind="multiple") if value.kind == "number" else value
        later = [each for each in self._operands.around(result) if each.figure.start > result.figure.start]
        is_used = any(each.claim.in_working and each.figure.printed == result.figure.printed for each in later)
        return (
            not is_whole
            or is_used
            or any(each.digits < result.digits and exact.has_size(each.figure) for each in later)
        )

    def _is_sound(self, expression: Expression) -> bool:
        operands = (self._by_start.get(leaf.start) for leaf in leaves(expression) if isinstance(leaf, Figure))
        return not any(each and (each.fails or each.follows) for each in operands)

    def _known_at(self, result: Figure) -> working.Known:
        def known(leaf: Figure | Named) -> Value | None:
            if isinstance(leaf, Figure):
                each = self._by_start.get(leaf.start)
                return each.value if each else None
            name = terms(leaf.words)
            years = {word[-2:] for word in leaf.words.split() if word[-2:].isdigit()}
            earlier = (each for each in self._operands.before(result.start) if name and each.claim.fact.name >= name)
            return next(
                (each.value for each in earlier if not years or str(each.claim.fact.period.year)[-2:] in years), None
            )

        return known

    # Results that are only named

    def _by_own_row(self, each: Evidence) -> None:
        """In "up 5% to $4m", the 5% is the change in the row that has the $4m, wherever else 5% may stand."""
        stated = each.claim.fact
        match = each.decision.match if stated.is_change else None
        if (
            stated.figure.points
            or not match
            or match.features.companions
            or any(family == "currency" for family, _ in stated.qualifiers)
        ):
            return
        anchors = list(islice(self._operands.anchors(each, is_strict=True), _MOST_ANCHORS))
        readings = [value for value in named.changes_in_rows(each.claim, anchors) if value.as_kind(stated.figure)]
        # The source's own percentage may be from unrounded figures.
        is_its_own = each.is_settled and any(_is_a_step_off(value, stated.figure) for value in readings)
        if readings and not is_its_own:
            each.computed = next((value for value in readings if value.fits(stated)), None)
            each.expected, each.is_anchored = readings[0], True
            each.reconsider()

    def _by_own_base(self, each: Evidence) -> None:
        """In "30% above the close of $50", the 30% is over that $50, wherever else 30% may stand."""
        stated, match = each.claim.fact, each.decision.match
        if match and stated.is_change and stated.figure.kind == "percent":
            base = self._operands.base(each)
            premiums = list(filter(None, beside.premiums(base, self._operands.nearby(each)))) if base else []
            if premiums and not any(value.fits(stated) for value in premiums):
                each.against_base = premiums[0]
                each.reconsider()

    def _by_wording(self, each: Evidence, is_last: bool) -> None:
        if self._repeats(each, within_working=each.claim.in_working) or _names_one_row(each):
            return
        stated = each.claim.fact
        if not is_last and not each.is_anchored:
            readings = list(islice(self._named(each), _MOST_READINGS))
            loosely = islice(self._loosely_named(each), values.most_tries(stated.figure))
            each.computed = next((value for value in chain(readings, loosely) if value.fits(stated)), None)
            each.is_named_result = each.computed is not None
            alike = [value for value in readings if value.as_kind(stated.figure)]
            near = min(alike, key=lambda value: _distance(value, stated.figure), default=None)
            each.expected = near if near and _distance(near, stated.figure) < _FARTHEST else None
        if is_last and not each.claim.in_working:
            is_reversed = each.expected is not None and each.expected.has_size(stated.figure)
            nearby = self._operands.nearby(each)
            own = islice(named.from_stated(each.claim, self._operands.stated(each)), values.most_tries(stated.figure))
            results = chain(self._conversions(each, nearby), own)
            each.computed = each.computed or next((value for value in results if value.fits(stated)), None)
            if not (each.computed or is_reversed or each.is_anchored):
                each.computed = next(
                    (value for value in beside.results_beside(stated, nearby) if value.fits(stated)), None
                )
                each.is_guess = each.computed is not None
        each.reconsider()

    def _named(self, each: Evidence) -> Iterator[Value]:
        stated = each.claim.fact
        sentence = self._text[stated.statement.start : stated.statement.end]
        for source in each.claim.leading:
            yield from securities.offering_results(stated, sentence, facts_of(source))
        if not each.claim.in_working:
            yield from named.named_results(each.claim, list(islice(self._operands.anchors(each), _MOST_ANCHORS)))

    def _loosely_named(self, each: Evidence) -> Iterator[Value]:
        if each.digits > 2 and each.claim.is_result and not each.claim.in_working:
            yield from named.named_results(each.claim, (), is_loose=True)

    def _conversions(self, each: Evidence, nearby: beside.Nearby) -> Iterator[Value]:
        figure = each.figure
        amounts = [value for value in nearby.paragraph[:8] if not same_currency(value.currency, figure.currency)]
        if figure.kind == "amount" and amounts:
            rates = conversion.rates_in(self._rate_sources, [figure.currency, *(value.currency for value in amounts)])
            own = (other.value for other in self._all if other.is_own_rate and other is not each)
            yield from conversion.conversions(figure, amounts, [*rates, *islice(filter(None, own), _MOST_ANCHORS)])

    def _repeats(self, each: Evidence, within_working: bool) -> bool:
        """Take the evidence of another figure with this value, if the two could be one thing."""
        stated, figure = each.claim.fact, each.figure
        digits = _leading(figure)
        for other in (
            *self._operands.around(each),
            *(other for other in self._worked[-_MOST_RESULTS:] if other is not each),
        ):
            if not _is_close(digits, self._digits[other.figure.start]):
                continue
            theirs = other.claim.fact
            is_before = other.figure.start < figure.start
            if not (theirs.figure.is_quantity and (is_before or other.working or other.computed)):
                continue
            as_written = Value(other.figure.value, _kind_of(other), "", currency=other.figure.currency)
            is_copy = as_written.has_size(figure) or (within_working and other.figure.printed == figure.printed)
            exact = (
                other.working
                if _is_slip(other)
                else other.value
                if is_copy or other.working or other.computed
                else None
            )
            exact = exact and exact._replace(kind=_kind_of(other)) if exact and exact.kind == "number" else exact
            is_right = exact is not None and (exact.has_size(figure) or (is_copy and not _is_slip(other)))
            if not (is_copy or is_right) or not (within_working or _could_be_one(stated, theirs, each, other)):
                continue
            if exact and is_right and not other.follows:
                worked = other.decision.value
                each.computed = exact._replace(text=worked.text if worked else exact.text, is_worked=worked is not None)
            elif (slip := other.follows or (other if _is_slip(other) else None)) and is_before:
                _carry(slip, each)
            else:
                continue
            each.reconsider()
            return True
        return False


def _names_one_row(each: Evidence) -> bool:
    """Whether an amount bears the very label of one of the source's rows, and so is no result of others."""
    stated = each.claim.fact
    if (
        stated.figure.kind != "amount"
        or stated.is_change
        or stated.base
        or len(each.claim.companions) > 1
        or not (rival := each.rival)
    ):
        return False
    is_same_label = rival.fact.is_cell and rival.features.named > _WHOLLY and rival.features.covered > _WHOLLY
    return (
        is_same_label
        and not measure_named(stated.wording, ("amount",))
        and "total" not in stated.name - rival.fact.name
    )


def _leading(figure: Figure) -> float:
    """The fractional part of its logarithm, which is the same for 0.66, 66% and $660m."""
    return math.log10(abs(figure.value)) % 1 if figure.value else 0.0


def _is_close(one: float, other: float) -> bool:
    return not _ROUNDING < abs(one - other) < 1 - _ROUNDING


def _could_be_one(stated: Fact, theirs: Fact, each: Evidence, other: Evidence) -> bool:
    """A figure that the sources contradict is not saved by standing elsewhere in the draft under another name."""
    if stated.period.year and theirs.period.year and stated.period.year != theirs.period.year and not other.working:
        return False
    if stated.is_change and stated.direction * (theirs.direction or (other.working.number if other.working else 0)) < 0:
        return False
    ours = stated.name - GENERIC
    if other.working:
        known = other.claim.around | theirs.name
        return ours & LINE_ITEMS <= known and (each.digits > 2 or not ours or not ours.isdisjoint(known))
    is_unopposed = each.decision.cause in ("unclear", "absent", "not-recomputed") and not are_opposed(ours, theirs.name)
    is_same_name = stated.name == theirs.name and not (each.decision.match and each.decision.match.conflict)
    return other.is_settled and (
        is_same_name or (is_unopposed and each.digits > 2 and ours & LINE_ITEMS <= theirs.frame)
    )


def _distance(value: Value, figure: Figure) -> float:
    """How many times larger one is than the other."""
    sizes = abs(value.as_kind(figure)[0]), abs(figure.value)
    return max(sizes) / min(sizes) if min(sizes) else _FARTHEST


def _is_a_step_off(value: Value, figure: Figure) -> bool:
    return not value.has_size(figure) and abs(abs(value.as_kind(figure)[0]) - abs(figure.value)) < 0.6 * figure.step


def _kind_of(each: Evidence) -> str:
    """A bare result such as 0.66 is a ratio, which may be given again as 66%."""
    is_ratio = (
        each.figure.kind == "number" and not each.figure.scale and each.working is not None and each.figure.step < 1
    )
    return "multiple" if is_ratio else each.figure.kind


def _is_slip(each: Evidence) -> bool:
    return each.working is not None and not each.working_holds


def _carry(slip: Evidence, later: Evidence) -> None:
    later.follows = slip
    slip.carried.append(later.figure)


def _results_of(chain: Chain) -> Iterator[tuple[int, tuple[list[Expression], bool]]]:
    """Where each result stands, with the steps that lead to it and whether it is a whole step."""
    steps = chain.steps
    if len(steps) == 2 and isinstance(steps[0], Figure):
        steps = steps[::-1]  # "$9m = $5m + $4m"
    for place, step in enumerate(steps):
        if any(isinstance(each, Operation) for each in steps[:place]):
            for leaf in leaves(step):
                if isinstance(leaf, Figure):
                    yield leaf.start, (steps[:place], leaf is step)
