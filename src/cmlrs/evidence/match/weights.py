"""What counts towards a source's fact being the one that a draft means, and how much.

Scores are log odds. `python -m bench.real_writing.fit` prints the two sets of weights.
"""

from operator import mul
from typing import NamedTuple


class Features(NamedTuple):
    """How two labels compare. Each runs from 0 to 1. "Ours" is the draft's label, and "theirs" the source's."""

    constant: float = 1.0
    named: float = 0.0  # the share of ours that is in their row or phrase
    framed: float = 0.0  # the further share that is in their parent row, column or sentence
    titled: float = 0.0  # the further share that is in their headings
    amount: float = 0.0  # how many words the two share, up to three
    missing: float = 0.0  # how many of our words they lack altogether, up to three
    close: float = 0.0  # how many words next to our figure are next to theirs too, up to two
    elsewhere: float = 0.0  # how many words next to ours are only next to another figure of their sentence
    in_prose: float = 0.0  # theirs is in a sentence, which has more words than a row
    covered: float = 0.0  # the share of their row or phrase that is in ours
    covered_nearby: float = 0.0  # the further share that is in the words around ours
    nearby: float = 0.0  # how many of the words around ours they have, up to four
    row_unsaid: float = 0.0  # the share of their row that the draft does not say at all
    frame_unsaid: float = 0.0  # the same for their parent row and column
    other_item: float = 0.0  # ours names a standard line item that theirs does not
    their_item: float = 0.0  # theirs names one that the draft does not
    segment_missing: float = 0.0  # ours names a segment or region that theirs does not
    segment_unsaid: float = 0.0  # theirs is of one that the draft does not name
    modified: float = 0.0  # one has a word such as "deferred" that the other lacks
    modified_above: float = 0.0  # their parent row or column has one
    ceiling: float = 0.0  # theirs is a maximum, or "up to", and the draft does not say so
    opposite: float = 0.0  # such as "assets" against "liabilities"
    opposite_above: float = 0.0  # the same, counting their parent row and column
    not_adjusted: float = 0.0  # ours is adjusted, and nothing around theirs says so
    not_net: float = 0.0  # ours is net debt or net proceeds, and theirs is not
    same_basis: float = 0.0  # both say the same of a qualifier, such as "diluted"
    basis_unsaid: float = 0.0  # theirs is on an unusual basis, such as constant currency, that the draft does not name
    not_a_change: float = 0.0  # ours is a change and theirs a level
    not_a_level: float = 0.0  # ours is a level and theirs a change
    main_statement: float = 0.0  # theirs is in an income statement, balance sheet or cash flow statement
    same_period: float = 0.0  # theirs is shown to be for our period
    other_period: float = 0.0  # their sentence names another period, though perhaps only that of an event
    out_of_date: float = 0.0  # theirs reports on an earlier period
    companions: float = 0.0  # the other figures of our row or sentence are in theirs too, up to two
    neighbours: float = 0.0  # the other figures of our paragraph or column stand close to theirs, up to two
    cited: float = 0.0  # theirs is in the place that the draft cites


class Odds(NamedTuple):
    """What the values add. A match has the draft's value. A rival has another value, under a label like the draft's."""

    match: float = 0.0
    rarity: float = 0.0  # of the value in that source: the log of the odds against meeting it by chance
    exact: float = 0.0  # the match needs no rounding
    other_kind: float = 0.0  # the match is a bare number, and more likely of another kind
    result: float = 0.0  # the draft's figure reads as something worked out
    date: float = 0.0  # it is a date or a code
    repeated: float = 0.0  # the draft gives this value for something else too
    rival: float = 0.0
    rival_in_prose: float = 0.0
    rival_in_sentence: float = 0.0  # in the match's own sentence or row, where the two are easily mixed up
    rival_in_table: float = 0.0  # in the match's table or paragraph
    rival_stated: float = 0.0  # the draft gives the rival's value close by, so the rival is spoken for
    rival_distance: float = 0.0  # the log of how many times larger one is than the other


# fmt: off
WEIGHTS = Features(
    constant=-2.23, named=2.80, framed=1.62, titled=1.97, amount=0.54, missing=-0.02, close=0.99, elsewhere=-0.73,
    in_prose=-0.05, covered=1.54, covered_nearby=0.07, nearby=1.18, row_unsaid=-0.65, frame_unsaid=-0.53,
    other_item=-0.08, their_item=-0.49, segment_missing=-0.93, segment_unsaid=-0.80, modified=-0.76,
    modified_above=-1.29, ceiling=-0.73, opposite=-1.68, opposite_above=-1.18, not_adjusted=-1.36, not_net=-1.92,
    same_basis=0.69, basis_unsaid=-0.64, not_a_change=-1.75, not_a_level=-1.62, main_statement=0.59, same_period=0.58,
    other_period=-1.36, out_of_date=-2.15, companions=2.68, neighbours=0.63, cited=1.35,
)
ODDS = Odds(
    match=0.20, rarity=0.08, exact=0.33, other_kind=-0.32, result=-0.07, date=0.07, repeated=-1.20, rival=-0.93,
    rival_in_prose=0.33, rival_in_sentence=1.05, rival_in_table=0.69, rival_stated=-1.14, rival_distance=-0.46,
)
# fmt: on


def score(features: Features) -> float:
    return float(sum(map(mul, features, WEIGHTS)))


def worth(odds: Odds) -> float:
    return float(sum(map(mul, odds, ODDS)))
