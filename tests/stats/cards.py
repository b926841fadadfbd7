"""Scorecards for tests."""

from dataclasses import replace

import numpy as np

from cmlrs.scoring.ratings import Attempt, OutputId, Party, Rating, Scorecard
from cmlrs.scoring.rubric import load_rubric

RULE = load_rubric().rule
PAPER_SIZES = (8, 5, 3, 4, 6)


def rate(item, system, rater, scores, workflow="w", repeat=1):
    """`scores` is seven integers, or one mean that they come as near to as they can."""
    if not isinstance(scores, tuple):
        whole, extra = divmod(round(min(max(scores, 0), 5) * 7), 7)
        scores = tuple(whole + (index < extra) for index in range(7))
    return Rating(OutputId(workflow, str(item), system), rater, scores, repeat=repeat)


def card(ratings, attempts=(), people=(), judges=()):
    ratings = tuple(ratings)
    outputs = {rating.output: Attempt(rating.output) for rating in ratings} | {each.output: each for each in attempts}
    raters = dict.fromkeys([*judges, *(rating.rater for rating in ratings)])
    return Scorecard(
        tuple(outputs.values()),
        ratings,
        {output.system: Party(output.system) for output in outputs},
        {name: Party(name, person=name in people) for name in raters},
    )


def level(system, scores, raters=("j1", "j2"), workflow="w"):
    """One system's ratings, on which the raters agree."""
    return [rate(item, system, rater, score, workflow) for item, score in enumerate(scores) for rater in raters]


def noisy(seed, quality, raters=("j1", "j2", "j3"), sizes=PAPER_SIZES, shift=lambda rater, output: 0):
    """Ratings around each system's `quality`, with item, output and rater noise."""
    random, ratings = np.random.default_rng(seed), []
    for workflow, size in enumerate(sizes):
        for item in range(size):
            difficulty = random.normal(0, 0.3)
            for system, mean in quality.items():
                output, true = OutputId(f"w{workflow}", str(item), system), mean + difficulty + random.normal(0, 0.3)
                for rater in raters:
                    scores = np.rint(true + shift(rater, output) + random.normal(0, 0.5, 7)).clip(0, 5)
                    ratings.append(Rating(output, rater, tuple(scores.astype(int).tolist())))
    return ratings


def failing(scorecard, outputs):
    """The scorecard as it would be had these outputs timed out."""
    return replace(
        scorecard,
        attempts=tuple(Attempt(a.output, "timeout") if a.output in outputs else a for a in scorecard.attempts),
        ratings=tuple(rating for rating in scorecard.ratings if rating.output not in outputs),
    )


def write_csv(path, ratings):
    rows = [",".join([*rating.output[:3], rating.rater, *map(str, rating.scores)]) for rating in ratings]
    path.write_text("\n".join(["workflow,item,system,rater,D1,D2,D3,D4,D5,D6,D7", *rows]), encoding="utf-8")
    return path
