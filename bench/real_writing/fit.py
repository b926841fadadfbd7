"""Fit the weights of `evidence/match/weights.py`: `python -m bench.real_writing.fit`.

Only the companies that are tuned on are used, and nobody labels a pair. Each figure of correct writing is an example
of a right figure. The wrong ones are the drafts' planted errors, and copies of a right figure that are given another
value of the same source, or a made-up one. The weights are those under which a match's lead best tells the two apart.
"""

import gc
import textwrap
import zlib
from random import Random

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from bench import accuracy
from bench.real_writing import sets
from cmlrs.evidence.facts.source_facts import facts_of
from cmlrs.evidence.match import rules
from cmlrs.evidence.match.search import Search
from cmlrs.evidence.match.weights import Features, Odds
from cmlrs.evidence.tracing import Tracer

NAMES = Features._fields + Odds._fields
KEPT = 4  # matches and rivals for each figure
EXCHANGED = 0.5
MADE_UP = 3  # values for each right figure. Few of them are in the source at all.
FOLDS = 5
PULL = 6.0  # of each weight towards its start. It keeps a feature with few examples from being fitted to them.
# fmt: off
START = np.array(
    Features(
        constant=-2.5, named=2.8, framed=2.2, titled=1.8, amount=1.0, missing=-0.5, close=0.3, elsewhere=-0.5,
        in_prose=0.2, covered=1.6, covered_nearby=0.9, nearby=1.6, row_unsaid=-1.0, frame_unsaid=-0.4, other_item=-1.5,
        their_item=-1.0, segment_missing=-0.5, segment_unsaid=-0.5, modified=-1.8, ceiling=-1.1, opposite=-1.8,
        modified_above=-1.5, opposite_above=-1.0, not_adjusted=-2.0, not_net=-1.5, out_of_date=-2.0,
        same_basis=0.3, basis_unsaid=-0.5, not_a_change=-2.0, not_a_level=-2.0, main_statement=0.3, same_period=0.2,
        other_period=-1.5, companions=3.0, neighbours=0.3, cited=1.0,
    )
    + Odds(rarity=0.4, rival=-1.0, rival_stated=-1.0, rival_in_sentence=1.0, rival_in_table=0.7)
)
# fmt: on


def writing():
    """Each text with its sources, its question, its weight, and the span of its error if it has one."""
    for draft in sets.drafts(held_out=False):
        sources = [sets.filing(path) for path in draft.sources]
        yield draft.text, sources, "", 1.0, None
        yield from (
            (error.text, sources, "", 3.0, (error.start, error.end)) for error in draft.planted if error.kind != "word"
        )
    for row in sets.answers(held_out=False):
        if row["label"] == "Correct Answer":  # Sixteen systems answer each question.
            yield row["answer"], [sets.filing(row["path"])], row["question"], 0.4, None
    for row in sets.statements(held_out=False):
        if row["true"]:
            yield row["statement"], [sets.filing(row["path"])], "", 1.0, None
    for _, document, case in accuracy.all_cases(held_out=False):
        if case.kind == "correct figure":
            yield case.text, [document], "", 0.5, None


def wrong_sizes(evidence, random):
    """Other values, each with its weight: of the same row or sentence, of the same column, of anywhere, and made up."""
    stated, given = evidence.figure, evidence.decision.match.fact
    facts, size = facts_of(given.source), abs(stated.value)
    places = facts.numbers_between(size / 2, size * 2) if size else []
    anywhere = [facts.at(random.choice(same)) for same in random.sample(places, min(len(places), 4))]
    for pool, weight in ((facts.beside(given), 0.4), (list(facts.in_column(given, 6)), 0.25), (anywhere, 0.1)):
        alike = [each for each in pool if each and each.kinds[0] == given.kinds[0] and each.figure.is_quantity]
        if sizes := [abs(each.value) for each in alike if size / 20 < abs(each.value) < size * 20]:
            yield random.choice(sizes), weight
    yield from ((size * random.uniform(0.6, 1.6), 0.5) for _ in range(MADE_UP))


def wrong_figures(evidence, random):
    """Another date is one of the same sentence, or of anywhere in the source."""
    figure, given = evidence.figure, evidence.decision.match.fact
    if figure.is_quantity:
        rounded = ((round(size / figure.step) * figure.step, weight) for size, weight in wrong_sizes(evidence, random))
        return [(figure._replace(value=value), weight) for value, weight in rounded if value]
    facts = facts_of(given.source)
    years = list(facts.source.find(f" {given.figure.days[0].year} ")) if given.figure.days else []
    anywhere = [facts.at(at + 1) for at in random.sample(years, min(len(years), 6))]
    dates = [each.figure for each in (*facts.beside(given), *anywhere) if each and each.figure.kind == "date"]
    return [(figure._replace(days=each.days), 0.3) for each in dates[:3]] if figure.kind == "date" else []


def miscopied(claim, wrong, draft, random):
    """The claim with a wrong figure. If a companion has that value, the two are sometimes exchanged."""
    fact = claim.fact._replace(figure=wrong)
    if any(each.value == wrong.value for each in claim.companions) and random.random() < EXCHANGED:
        companions = tuple(claim.fact.figure if each.value == wrong.value else each for each in claim.companions)
        return claim._replace(fact=fact, companions=companions, is_repeated=False)
    return claim._replace(fact=fact, is_repeated=draft.gives_otherwise(fact))


def example(search):
    """The features of a claim's matches and of its rivals, if it has a match that breaks no rule."""
    if matches := [each for each in search.matches() if not each.conflict][:KEPT]:
        return [[each.features + each.odds for each in some] for some in (matches, search.rivals(matches[0])[:KEPT])]
    return None


def examples():
    """Each with its label, its weight and its filing."""
    random = Random(accuracy.SEED)
    for text, documents, question, weight, error in writing():
        tracer = Tracer(text, documents, question)
        for evidence in tracer.evidence:
            claim, figure = evidence.claim, evidence.figure
            if claim.fact.is_when or claim.in_working or evidence.working or evidence.quoted or evidence.asked:
                continue
            if (error and not error[0] < figure.end <= error[1]) or (not error and evidence.computed):
                continue
            searches = [(Search(claim, evidence.sources), not error, weight)]
            if not error and evidence.decision.match and not evidence.fails:
                for wrong, share in wrong_figures(evidence, random):
                    if not rules.same_value(wrong, evidence.decision.match.fact):
                        copy = miscopied(claim, wrong, tracer.draft, random)
                        searches.append((Search(copy, evidence.sources), False, share * weight))
            for search, is_right, worth in searches:
                if found := example(search):
                    yield *found, is_right, worth, documents[0].name


def padded(groups):
    """An array of the groups' features, and one that is 0 for each real row and very low for the padding."""
    rows, mask = np.zeros((len(groups), KEPT, len(NAMES))), np.full((len(groups), KEPT), -1e3)
    for place, group in enumerate(groups):
        if group:
            rows[place, : len(group)], mask[place, : len(group)] = group, 0
    return rows, mask


def leads(weights, matches, rivals):
    """The lead of each example's strongest match, and its gradient."""
    best = []
    for rows, mask in (matches, rivals):
        strengths = rows @ weights + mask
        best.append((strengths.max(axis=1), rows[np.arange(len(rows)), strengths.argmax(axis=1)]))
    (match, ours), (rival, theirs) = best
    return match - np.maximum(rival, 0), ours - theirs * (rival > 0)[:, None]


def fitted(matches, rivals, is_right, worth):
    def loss(weights):
        lead, gradient = leads(weights, matches, rivals)
        cost = worth @ np.logaddexp(0, np.where(is_right, -lead, lead)) + PULL * np.sum((weights - START) ** 2)
        return cost, (worth * (expit(lead) - is_right)) @ gradient + 2 * PULL * (weights - START)

    return minimize(loss, START, jac=True, method="L-BFGS-B").x


def caught(lead, is_right, worth, doubted=0.05):
    """The share of wrong figures that are doubted, when so many right ones are."""
    return np.average(lead[~is_right] < np.quantile(lead[is_right], doubted), weights=worth[~is_right])


def main():
    gc.disable()
    matches, rivals, is_right, worth, filings = zip(*examples(), strict=True)
    matches, rivals, is_right, worth = padded(matches), padded(rivals), np.array(is_right), np.array(worth)
    folds, unseen = np.array([zlib.crc32(name.encode()) % FOLDS for name in filings]), np.zeros(len(worth))
    for fold in range(FOLDS):
        weights = fitted(matches, rivals, is_right, worth * (folds != fold))
        unseen[folds == fold] = leads(weights, matches, rivals)[0][folds == fold]
    before, after = (caught(lead, is_right, worth) for lead in (leads(START, matches, rivals)[0], unseen))
    print(f"# {is_right.sum():,} right figures and {(~is_right).sum():,} wrong ones have a match that breaks no rule.")
    print(f"# If 5% of the right ones are doubted, so are {before:.1%} of the wrong ones at the starting weights,")
    print(f"# and {after:.1%} at weights that were fitted to other filings.")
    weights = dict(zip(NAMES, fitted(matches, rivals, is_right, worth), strict=True))
    for name, kind in (("WEIGHTS", Features), ("ODDS", Odds)):
        written = " ".join(f"{field}={weights[field]:.2f}," for field in kind._fields)
        print(f"{name} = {kind.__name__}(\n{textwrap.indent(textwrap.fill(written, 116), '    ')}\n)")


if __name__ == "__main__":
    main()
