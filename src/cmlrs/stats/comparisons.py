"""Paired comparisons of systems, on what both were scored on and with what is missing at its worst."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from cmlrs.stats.groups import Codes, Floats, Groups, nested_weights
from cmlrs.stats.intervals import BOTTOM, LEVEL, Design
from cmlrs.stats.panel import Panel
from cmlrs.stats.records import Comparison, Effect, Lead, Outcome, Standing
from cmlrs.stats.significance import FEWEST_ITEMS, holm, items_needed, sign_flip

MAX_ALL_PAIRS = 12  # with more systems than this, only the leader is compared with each


class Difference:
    """Paired differences, with their mean, interval and test."""

    def __init__(self, values: Floats, workflow: Codes, item: Codes, rater: Codes) -> None:
        group = np.zeros_like(item)
        design = Design(group, workflow, item, nested_weights(group, rater, workflow, item))
        spread = design.spread(values)
        self.effect: Effect = spread.effects()[0]
        self.error = float(spread.error[0])
        self._parts = design.contributions(values)

    def test(self, sign: int = 1) -> tuple[float, bool]:
        """The two-sided p of a difference in the direction of `sign`, and whether it is exact."""
        p, exact = sign_flip(sign * self._parts)
        return min(1.0, 2 * p), exact

    def is_above(self, limit: float) -> bool:
        return self.effect.low > limit and self.effect.items >= FEWEST_ITEMS


@dataclass(frozen=True)
class _Scores:
    """One system's scores, by item and rater; by item alone where raters share the outputs out."""

    keys: Codes
    values: Floats
    worst: Floats  # with its unscored repeats at the bottom of the scale
    excused: Codes  # the items that people were not given


class Pairing:
    """Lines up the scores of any two systems."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._raters = max(len(panel.raters), 1)

    def shared(self, first: str, second: str) -> Difference | None:
        if first not in self._scores or second not in self._scores:
            return None
        ours, theirs = self._scores[first], self._scores[second]
        keys, here, there = np.intersect1d(ours.keys, theirs.keys, assume_unique=True, return_indices=True)
        return self._difference(ours.values[here] - theirs.values[there], keys) if len(keys) else None

    def at_worst(self, first: str, second: str) -> Difference | None:
        """`first` minus `second` on all that `second` was scored on, or `None` if `first` lacks none of that."""
        ours, theirs = self._scores[first], self._scores[second]
        place = np.searchsorted(ours.keys, theirs.keys).clip(max=len(ours.keys) - 1)
        found, due = ours.keys[place] == theirs.keys, ~np.isin(theirs.keys // self._raters, ours.excused)
        if (found & (ours.worst[place] == ours.values[place]))[due].all():
            return None
        return self._difference((np.where(found, ours.worst[place], BOTTOM) - theirs.values)[due], theirs.keys[due])

    def _difference(self, values: Floats, keys: Codes) -> Difference:
        item, rater = np.divmod(keys, self._raters)
        return Difference(values, self._panel.workflow_of_item[item], item, rater)

    @cached_property
    def _scores(self) -> dict[str, _Scores]:
        panel = self._panel
        key = panel.item * self._raters + panel.rater * panel.is_crossed
        outputs = Groups(panel.output, key)
        entries = Groups(outputs.pick(panel.system), outputs.pick(key))
        values, keys = entries.mean(outputs.mean(panel.totals)), entries.pick(outputs.pick(key))

        items = Groups(panel.system_of_output, panel.item_of_output)
        due = items.sum(panel.is_due)
        worst = entries.mean(outputs.mean(panel.worst_totals))
        worst = worst * (entries.sizes / due[items.of_row[entries.pick(outputs.pick(panel.output))]])
        idle_system, idle_item = (
            items.pick(codes)[due == 0] for codes in (panel.system_of_output, panel.item_of_output)
        )

        system = entries.pick(outputs.pick(panel.system))
        return {
            panel.systems[system[rows[0]]]: _Scores(
                keys[rows], values[rows], worst[rows], idle_item[idle_system == system[rows[0]]]
            )
            for rows in Groups(system).rows()
        }


def compare(panel: Panel, order: Sequence[str], margin: float) -> tuple[Comparison, ...]:
    """Each pair of systems, the higher ranked first, with Holm's correction over them all."""
    pairs = combinations(order, 2) if len(order) <= MAX_ALL_PAIRS else ((order[0], other) for other in order[1:])
    pairing = Pairing(panel)
    drafts = [_compare(pairing, first, second, margin) for first, second in pairs]
    guarded = holm([1.0 if draft.p_holm is None else draft.p_holm for draft in drafts])
    plain = holm([1.0 if draft.p is None else draft.p for draft in drafts])
    return tuple(
        draft if draft.p is None else replace(draft, p_holm=p_holm, outcome=_outcome(draft, p_holm, p_shared))
        for draft, p_holm, p_shared in zip(drafts, guarded, plain, strict=True)
    )


def _compare(pairing: Pairing, first: str, second: str, margin: float) -> Comparison:
    """A comparison whose `p_holm` and `outcome` still await the correction."""
    shared = pairing.shared(first, second)
    if shared is None:
        return Comparison(first, second, "incomplete", 0)
    effect = shared.effect
    p, exact = shared.test(1 if effect.value >= 0 else -1)
    forward, backward = pairing.at_worst(first, second), pairing.at_worst(second, first)
    better = forward if effect.value >= 0 else backward
    close = shared.is_above(-margin) and effect.high < margin
    cases = [case for case in (forward, backward) if case]
    equivalent = close and all(case.is_above(-margin) for case in cases)
    hidden_loss = close or any(case.test(-1)[0] < LEVEL for case in cases)
    outcome: Outcome = "equivalent" if equivalent else "incomplete" if hidden_loss else "undecided"
    return Comparison(
        *(first, second, outcome, effect.items, effect.value, effect.low, effect.high, p, exact),
        p_holm=better.test()[0] if better else p,
        equivalent=equivalent,
        items_needed=items_needed(shared.error, effect.items, margin),
    )


def _outcome(draft: Comparison, p_holm: float, p_shared: float) -> Outcome:
    if p_holm < LEVEL:
        return "ahead" if (draft.difference or 0) >= 0 else "behind"
    return "incomplete" if p_shared < LEVEL and not draft.equivalent else draft.outcome


def lead(systems: Mapping[str, Standing], comparisons: Sequence[Comparison]) -> Lead:
    leaders = tuple(name for name, standing in systems.items() if standing.rank == 1)
    if not leaders:
        return Lead((), False, ())
    rivals = tuple(each.second for each in comparisons if each.first == leaders[0] and each.outcome != "ahead")
    return Lead(leaders, len(leaders) == 1 and len(systems) > 1 and not rivals, rivals)
