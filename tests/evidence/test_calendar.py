"""What a filing shows of its issuer's calendar."""

import pytest

from cmlrs.evidence.facts.calendar import read_calendar
from cmlrs.evidence.parse.periods import NO_PERIOD, Period

QUARTER, HALF = "Sales rose in the three months ended May 31, 2031. ", "So too in the six months ended May 31, 2031. "
YEAR = "See our report for the year ended November 30, 2030. "
TABLE = "| | Nine Months Ended | Nine Months Ended |\n| | March 31, | March 31, |\n| | 2030 | 2031 |\n\n"


@pytest.mark.parametrize(
    ("text", "last_month", "reported"),
    [
        ("FORM 10-K\nFor the fiscal year ended November 30, 2030\n" + 9 * QUARTER, 11, Period(2030, 11, 30, 12)),
        (3 * QUARTER + 5 * HALF + 4 * YEAR, 11, Period(2031, 5, 31, 3)),
        (20 * YEAR + QUARTER, 11, Period(2030, 11, 30, 12)),
        (3 * YEAR + 3 * "We forecast the year ending November 30, 2033. ", 11, Period(2030, 11, 30, 12)),
        (3 * TABLE, 6, Period(2031, 3, 31, 9)),
        (YEAR, 11, NO_PERIOD),
        ("Nothing has ended.", 12, NO_PERIOD),
    ],
)
def test_the_period_that_a_source_reports_on(text, last_month, reported):
    calendar = read_calendar(text)
    assert (calendar.last_month, calendar.reported) == (last_month, reported)


@pytest.mark.parametrize(
    ("text", "offsets"),
    [
        ("For the fiscal year ended February 1, 2031. " + 9 * "In fiscal 2030. " + 3 * "For fiscal 2031. ", (-1,)),
        ("For the fiscal year ended February 1, 2031. " + 9 * "In fiscal 2030. " + 9 * "For fiscal 2031. ", (0,)),
        ("For the fiscal year ended March 31, 2031. ", (0,)),
    ],
)
def test_how_a_year_that_ends_early_is_named(text, offsets):
    assert read_calendar(text).offsets == offsets
