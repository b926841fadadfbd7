"""The one place that gives a finding its status. The rest of the checker gathers evidence, or reports a cause."""

from typing import TYPE_CHECKING, NamedTuple

from cmlrs.evidence.findings import Status
from cmlrs.evidence.match.weights import WEIGHTS

if TYPE_CHECKING:
    from cmlrs.evidence.arithmetic.values import Value
    from cmlrs.evidence.facts.fact import Fact
    from cmlrs.evidence.gathering import Evidence
    from cmlrs.evidence.match.search import Candidate

# Each cause of an open finding, with the status that it leads to and what it means.
CAUSES: dict[str, tuple[Status, str]] = {
    "contradicted": ("unsupported", "The source says otherwise"),
    "last-digit": ("unsupported", "It is a slip in the last digit"),
    "scale": ("unsupported", "The source has these digits at another scale"),
    "sign": ("unsupported", "The source has the opposite sign"),
    "direction": ("unsupported", "It moved the other way"),
    "arithmetic": ("unsupported", "The working does not give this result"),
    "operand": ("unsupported", "It is worked out from a figure that the source does not support"),
    "not-recomputed": ("unsupported", "It is not in the source, and could not be recomputed from it"),
    "absent": ("unsupported", "It is not in the source"),
    "altered": ("unsupported", "The quotation differs from the source"),
    "no-such-place": ("unsupported", "The page, section or document cited is not among the sources"),
    "line-item": ("misplaced", "The source gives this value for something else"),
    "period": ("misplaced", "The source gives this value for another period"),
    "entity": ("misplaced", "The source gives it for another company, segment, tranche or person"),
    "qualifier": ("misplaced", "The source gives it on another basis, such as basic for diluted"),
    "currency": ("misplaced", "The source gives it in another currency"),
    "place": ("misplaced", "It is in the sources, but not where the output cites it"),
    "unclear": ("unconfirmed", "It is in the source, but nothing shows that it is the same thing"),
    "own-rate": ("unconfirmed", "It rests on an exchange rate that only the output gives"),
    "unread-source": ("unconfirmed", "It was not found, but part of a source could not be read"),
    "unverified": ("unconfirmed", "A model judged it, but gave no quotation that is in the source"),
}

# These are log odds (see `match.weights`). A match's lead is its strength less that of its rival, if it has one.
FOUND = 0.0  # the lead at which a value is taken to be the same thing
OUTDONE = -2.0  # the lead below which it is taken to be something else, if the source plainly gives another figure
DISPROVED = -3.5  # the same if it does not
CLEARLY_BETTER = 1.5  # by which one fact must be stronger to overrule another
STRONG = 2.5  # the strength of a rival that a guessed formula cannot outweigh
MOSTLY, WHOLLY = 0.7, 0.9  # of a label's words
BY_CHANCE = 0.5  # the rarity below which a value with no label in common proves nothing
_TOTAL = {"total"}
_NOT_SHOWN = ("absent", "unclear")


class Decision(NamedTuple):
    cause: str | None = None
    shown: "Fact | None" = None  # the source's fact to put before the reader
    match: "Candidate | None" = None  # the fact that has the draft's value, if one does
    value: "Value | None" = None  # what the figure comes to when it is worked out


def status_of(cause: str | None, *, is_computed: bool = False) -> Status:
    """The status for a cause. With no cause, the thing was found, or derived if it was computed."""
    if cause is None:
        return "derived" if is_computed else "found"
    return CAUSES[cause][0]


def decide(evidence: "Evidence") -> Decision:
    """Weigh the evidence on one figure: its working first, then the sources, then what can be computed from them."""
    if evidence.quoted:
        return Decision(shown=evidence.quoted)
    if evidence.contradicts_itself:
        return Decision("direction")
    if evidence.working:
        return _by_working(evidence, evidence.working)
    direct = Decision("absent") if evidence.is_anchored else _by_sources(evidence)
    if direct.cause is None and (value := evidence.against_base):
        return Decision("unclear", direct.shown, direct.match, value)
    if direct.cause in (None, "place"):
        return Decision("unclear", direct.shown, direct.match) if evidence.stranger else direct
    if evidence.asked and (direct.cause in _NOT_SHOWN or evidence.figure.kind != "amount"):
        return Decision(shown=evidence.asked)
    if (value := evidence.computed) and not _rules_out(direct, evidence):
        if evidence.is_guess and (rival := evidence.rival) and _is_plain(evidence, rival) and rival.strength >= STRONG:
            return Decision("unclear", rival.fact, value=value)
        return Decision("own-rate" if value.own_rate else None, value.fact, value=value if value.is_worked else None)
    if evidence.is_own_rate:
        return Decision("own-rate")
    if (value := evidence.expected) and (decision := _by_expectation(evidence, value, direct)):
        return decision
    return direct._replace(cause="not-recomputed") if direct.cause == "absent" and evidence.claim.is_result else direct


def _rules_out(direct: Decision, evidence: "Evidence") -> bool:
    """Once a figure is plainly the source's own with a rule broken, no sum that happens to equal it saves it."""
    match = direct.match
    if match is None or match.conflict is None or evidence.claim.fact.is_change:
        return False
    return direct.cause == "direction" or (not evidence.is_named_result and match.by_words >= CLEARLY_BETTER)


def _by_expectation(evidence: "Evidence", value: "Value", direct: Decision) -> Decision | None:
    """Hold a figure against the result that its wording names, unless the sources say something more direct."""
    stated = evidence.claim.fact
    cause = _slip(evidence, value.as_kind(stated.figure))
    if value.has_size(stated.figure):
        cause = "direction" if stated.is_change else "sign"
    match = direct.match if direct.cause == "unclear" else None
    is_telling = match and (match.odds.rarity > 2 * BY_CHANCE or (match.odds.exact and match.strength >= FOUND - 1))
    is_sharper = direct.cause in ("contradicted", "last-digit") and cause != "contradicted"
    is_weak = direct.cause in (*_NOT_SHOWN, "line-item") and not is_telling
    return Decision(cause, value.fact, value=value) if is_sharper or is_weak else None


def _by_working(evidence: "Evidence", value: "Value") -> Decision:
    if not evidence.working_holds:
        cause = _slip(evidence, [value.number])
        return Decision(cause if cause == "last-digit" else "arithmetic", value.fact, value=value)
    return Decision(
        "operand" if evidence.bad_operand else "own-rate" if value.own_rate else None, value.fact, value=value
    )


def _by_sources(evidence: "Evidence") -> Decision:
    clean = [each for each in evidence.matches if not each.conflict]
    clean = [each for each in clean if not (each.same and each.same.is_other_scale)] or clean
    for each in evidence.matches:
        if each.conflict and _is_meant(evidence, each, clean):
            is_assumed = each.conflict.cause == "period" and evidence.claim.fact.is_undated
            return Decision("unclear" if is_assumed else each.conflict.cause, each.fact, each)
    best = max(clean, key=lambda each: (_lead(evidence, each) >= FOUND, each.strength), default=None)
    if best and _lead(evidence, best) >= FOUND:
        # Once the value is shown to be right, the cited place need only have it under a fair label.
        best = next((each for each in clean if each.is_cited and each.strength >= FOUND and not _differs(each)), best)
        if best.same and best.same.omitted and not evidence.may_omit(best.same.omitted):
            return Decision("unclear" if evidence.digits > 3 and not evidence.noted_scale else "scale", best.fact, best)
        if best.same and best.same.is_other_scale:
            return Decision("unclear", best.fact, best)
        return Decision(None if best.is_cited else "place", best.fact, best)
    rival = evidence.rival
    right = rival.fact if rival and _is_plain(evidence, rival) else None
    if best and _may_be_meant(evidence, best, is_rivalled=right is not None):
        return Decision("unclear", best.fact, best)
    if best and _is_no_accident(evidence, best):
        return Decision("line-item", right or best.fact, best)
    if right:
        return Decision(_slip(evidence, [right.figure.printed * scale for scale in right.scales]), right)
    return Decision("absent", rival.fact if rival and rival.score >= CLEARLY_BETTER else None)


def _is_no_accident(evidence: "Evidence", match: "Candidate") -> bool:
    """Whether the source's having the value is worth telling the reader, although it is something else."""
    odds = match.odds
    is_rare = odds.rarity >= BY_CHANCE and (odds.exact or evidence.digits > 2) and not odds.other_kind
    return bool(is_rare) or match.strength >= FOUND - CLEARLY_BETTER


def _may_be_meant(evidence: "Evidence", match: "Candidate", is_rivalled: bool) -> bool:
    """Whether a match that is not clearly the same thing leaves the figure in doubt, and does not show it wrong."""
    features, is_loose = match.features, evidence.digits < 3 and not match.odds.exact
    has_names = bool(evidence.claim.fact.name) and (is_loose or bool(match.fact.name - _TOTAL))
    is_unrelated = has_names and not features.named + features.framed + features.covered_nearby + features.companions
    if is_unrelated and (features.other_item or is_loose) and (is_loose or not features.titled):
        return False
    if features.companions and match.odds.exact and match.odds.rarity >= 2 * BY_CHANCE and not _is_beside(evidence):
        return True
    if is_rivalled and (_differs(match) or features.ceiling) and _lead(evidence, match) < FOUND:
        return False
    return _lead(evidence, match) >= (OUTDONE if is_rivalled else DISPROVED)


def _is_beside(evidence: "Evidence") -> bool:
    """Whether the rival stands in the match's own row or sentence."""
    return evidence.rival is not None and bool(evidence.rival.odds.rival_in_sentence)


def _is_plain(evidence: "Evidence", rival: "Candidate") -> bool:
    """Whether a fact with another value is so plainly the one meant that it may be given as the right figure."""
    features = rival.features
    if evidence.claim.fact.share_of and not rival.fact.share_of and features.covered < WHOLLY:
        return False  # A share of one thing is not any percentage with a word in common.
    has_our_words = features.named + features.framed + features.titled >= MOSTLY and features.amount > 0
    is_no_more = features.covered + features.covered_nearby >= MOSTLY or (
        features.in_prose and max(features.amount, features.close) >= 0.5
    )
    return has_our_words and bool(is_no_more) and not rival.odds.rival_stated and rival.score >= CLEARLY_BETTER


def _lead(evidence: "Evidence", match: "Candidate") -> float:
    """A date that only says when, or a rare operand that bears no label, needs only to be there."""
    claim, has_scale = evidence.claim, match.same is not None and match.same.has_scale
    if claim.fact.is_when or (claim.in_working and has_scale and match.odds.rarity >= BY_CHANCE):
        return max(match.strength, FOUND)
    lead = match.strength - (max(rival.strength, 0.0) if (rival := evidence.rival) else 0.0)
    return min(lead, FOUND - 1) if _differs(match) else lead


def _differs(match: "Candidate") -> bool:
    """Whether a word makes it another line item, however well the rest agree: "expense" for "income", "deferred"."""
    features = match.features
    is_other_row = match.fact.is_cell and (features.opposite or features.modified or features.ceiling)
    return bool(is_other_row or features.not_adjusted or features.not_net) and not features.companions


def _is_meant(evidence: "Evidence", broken: "Candidate", clean: "list[Candidate]") -> bool:
    """Whether a fact that breaks a rule is the one meant. One that is only silent on the rule does not clear it."""
    cause = broken.conflict.cause if broken.conflict else ""
    strength = broken.strength - broken.features.other_period * WEIGHTS.other_period * (cause == "period")
    if strength < FOUND:
        return False
    if cause == "scale":
        clean = [each for each in clean if not (each.same and each.same.is_other_scale)]
        if any(_lead(evidence, each) >= FOUND for each in clean):
            return False
    for each in clean:
        is_silent = not evidence.is_shown(cause, each)
        if (
            each.strength + (-CLEARLY_BETTER if is_silent else CLEARLY_BETTER) > strength
            and _lead(evidence, each) >= DISPROVED
        ):
            return False
    rival = evidence.rival
    return cause in ("entity", "qualifier") or rival is None or rival.strength < strength + CLEARLY_BETTER


def _slip(evidence: "Evidence", right: list[float]) -> str:
    """Tell a figure that is out only in its last digit from one that is plainly other."""
    figure = evidence.claim.fact.figure
    is_close = any(abs(abs(number) - abs(figure.value)) < 10 * figure.step for number in right)
    return (
        "last-digit" if figure.is_quantity and is_close and abs(figure.value) >= 100 * figure.step else "contradicted"
    )
