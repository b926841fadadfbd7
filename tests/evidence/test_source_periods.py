"""The period of a source's figure, read from the text alone."""

import pytest

from cmlrs.evidence.facts.calendar import Calendar
from cmlrs.evidence.parse.periods import Period, period_of
from tests.evidence.marked import marked_fact

ANNUAL = "For the fiscal year ended December 31, 2031\n\n# Notes\n\n"
QUARTERLY = "For the quarterly period ended June 30, 2031\n\nSee the six months ended June 30, 2031.\n\n# Notes\n\n"
YEAR, YEAR_END = "the year ended December 31, 2031", "December 31, 2031"
PAGE_BREAK = "\n\n41\n\nTable of Contents\n\n## Notes (Continued)\n\n"
ROLLED = """\
|  | Reserve |
| December 31, 2029 | $50 |
| Charges | 11 |
| December 31, 2030 | 61 |
| Charges | 12 |
| Balance at December 31, 2031 | 73 |
| Less current portion | 14 |
"""
ACROSS = "|  | December 31, 2030 | Additions | December 31, 2031 |\n| Ships | $70 | $21 | $91 |"
LEVELS = "|  | 2031 | Level 1 | Level 2 | 2030 | Level 1 | Level 2 |\n| Bonds | $9 | $4 | $5 | $8 | $2 | $6 |"
CHANGES = "|  | 2031 | 2030 | Change | 2029 |\n| Sales | $9 | $8 | 13% | $7 |"
SCHEDULE = "Payments are as follows:\n\n|  | Leases |\n| 2032 | $31 |\n| 2033 | 32 |\n| Thereafter | 33 |"
ALLOWANCE = "|  | June 30, 2031 | December 31, 2030 |\n| Debtors, net of allowances of $17 and $19 | 400 | 300 |"


@pytest.mark.parametrize(
    ("text", "figure", "period"),
    [
        (ROLLED, "11", "the year ended December 31, 2030"),
        (ROLLED, "12", YEAR),
        (ROLLED, "61", "December 31, 2030"),
        (ROLLED, "14", YEAR_END),
        (ACROSS, "$21", YEAR),
        (LEVELS, "$5", "2031"),
        (LEVELS, "$6", "2030"),
        (CHANGES, "13%", "2031"),
        (SCHEDULE, "$31", f"2032, as of {YEAR_END}"),
        (SCHEDULE, "33 |", YEAR),
        ("Our guidance for payments:\n\n|  | 2032 |\n| Sales | $77 |", "$77", "2032"),
        ("|  | 2031 | 2030 |\n| Beginning balance | $44 | $33 |", "$44", "December 2030"),
        (f"|  | 2031 | 2030 |\n| Fuel | $9 | $8 |{PAGE_BREAK}| Wages | 77 | 66 |", "66", "2030"),
        ("|  | 2031 | 2030 |\n| Revolver | $— | $— |\n| 2018 Senior Tower Notes | 77 | 66 |", "66", "2030"),
        ("|  | March 31 | June 30 |\n| 2030 |  |  |\n| Sales | $77 | $66 |", "$66", "June 30, 2030"),
        ("Debt at May 31, 2030 was as\n\nfollows:\n\n|  | Par |\n| Notes | $77 |", "$77", "May 31, 2030"),
        ("On May 3, 2030, we bought Oak.\n\nThe assets acquired were:\n\n| Cash | $77 |", "$77", "May 3, 2030"),
        ("|  | Under Basel 3 March 31 2030 |\n| Capital | $77 |", "$77", "March 31, 2030"),
        ("|  | 2031 | 2030 |\n|  | Loans | Loans |\n| Farms | $88 | $77 |", "$77", "2030"),
        ("On May 3, 2030 we did as follows:\n\n|  | 2031 | 2030 |\n| Fuel | $88 | $77 |", "$77", "2030"),
        (2 * "|  | Less Than 12 Months | Total |\n| Bonds | $77 | $88 |\n\n", "$77", "December 31, 2030"),
        (
            ROLLED.replace("Reserve |", "Year Ended December 31, 2031 | Year Ended December 31, 2031 |"),
            "11",
            "the year ended December 31, 2030",
        ),
        ("|  |  |  | Six Months Ended June 30, 2031 |\n|  | 2029 | 2030 |  |\n| Fuel | $8 | $77 | $9 |", "$77", "2030"),
        (ALLOWANCE, "$19", "December 31, 2030"),
    ],
)
def test_a_cell_is_dated_by_the_table_around_it(text, figure, period):
    assert str(marked_fact(ANNUAL + text, figure).period) == period


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("|  | 2031 | 2030 |\n| Charges | $88 | $77 |", "the six months ended June 30, 2030"),
        ("|  | Six Months Ended June 30, 2031 |\n| Balance at December 31 | $77 |", "December 31, 2030"),
        ("Debt matures thus:\n\n|  | Debt |\n| Rest of 2031 | $77 |\n| 2032 | 88 |", "2031, as of June 30, 2031"),
    ],
)
def test_a_cell_of_a_quarterly_report(text, period):
    assert str(marked_fact(QUARTERLY + text, "$77").period) == period


BOTH = "for the three and six months ended June 30, 2031"


@pytest.mark.parametrize(
    ("text", "period"),
    [
        (
            "Rent was $5, $77 and $3 for the years ended December 31, 2031, 2030 and 2029.",
            "the year ended December 31, 2030",
        ),
        (f"Rent was $5 and $9 {BOTH}, and $77 and $8 for the same periods in 2030.", "the quarter ended June 30, 2030"),
        (
            f"Rent was $5 and $9 {BOTH}, and $4 and $77 for the three and six months ended June 30, 2030.",
            "the six months ended June 30, 2030",
        ),
        (
            "As of May 31, 2031, sales were $5, $77 and $6 for the nine months ended May 31, 2031, the twelve months"
            " ended February 28, 2031 and the year ended August 31, 2030, respectively.",
            "the year ended February 28, 2031",
        ),
        ("Rent was $77, or 2%, and $4, or 1%, in 2030 and 2029, respectively.", "2030"),
        ("In 2030 and 2029 we had a loss of $5 and a gain of $77, respectively.", "2029"),
        ("Interest accrued as of May 31, 2030 and May 31, 2029 was $77 and $5.", "May 31, 2030"),
        ("Under the 2024 Growth Plan we paid $77 in 2030.", "2030"),
        ("We held cash of $77 and owed tax of $5 as of May 31, 2030.", "May 31, 2030"),
        ("In March 2030, we bought Oak. The price was $77.", "March 2030"),
        ("Rent in the year ended May 31,2030 was $88, against $77 a year ago.", "the year ended May 31, 2029"),
        ("Highlights for 2030 were:\n\n• Rent was $77.", "2030"),
        ("We have a credit line of $77.", YEAR_END),
        ("The price was $77.", ""),
        (
            "|  | Year Ended May 31, 2030 |\n| Sales [1] | $90 |\n\n[1] Includes $77 of fees.",
            "the year ended May 31, 2030",
        ),
    ],
)
def test_a_figure_in_a_sentence_is_dated(text, period):
    assert str(marked_fact(ANNUAL + text, "$77").period) == period


def test_an_assumed_period_confirms_but_never_contradicts():
    assumed = marked_fact(ANNUAL + "We have a credit line of $77.", "$77").period
    assert [Calendar().agrees(Period(year), assumed) for year in (2031, 2030)] == [True, None]


def test_a_payment_agrees_with_its_own_year_and_with_the_balance_sheets():
    due = marked_fact(ANNUAL + SCHEDULE, "$31").period
    assert [Calendar().agrees(Period(year), due) for year in (2031, 2032, 2033)] == [True, True, False]


def test_a_prospectus_does_not_date_its_figures_by_its_last_accounts():
    text = 3 * "See the year ended December 31, 2031.\n\n" + "# Terms\n\nThe fee is $77."
    assert [str(marked_fact(title + text, "$77").period) for title in ("", "PROSPECTUS\n\n")] == [YEAR_END, ""]


def test_a_year_that_ends_in_the_first_days_of_january_keeps_its_name():
    text = "For the years ended January 3, 2032 and January 4, 2031:\n\n|  | 2031 | 2030 |\n| Sales | $77 | $66 |"
    assert Calendar().end_of(marked_fact(text, "$77").period) == Calendar().end_of(Period(2032, 1, 3))


@pytest.mark.parametrize(
    ("written", "period"),
    [
        ("F3Q25", Period(2025, months=3, quarter=3, is_fiscal=True)),
        ("Q3FY25", Period(2025, months=3, quarter=3, is_fiscal=True)),
        ("1QFY25", Period(2025, months=3, quarter=1, is_fiscal=True)),
        ("F1H24", Period(2024, months=6, is_fiscal=True)),
        ("2024E", Period(2024)),
        ("FY24A", Period(2024, is_fiscal=True)),
        ("LTM", Period(months=12)),
        ("LTM 3Q25", Period(2025, months=12, quarter=3)),
        ("LTM June 30, 2025", Period(2025, 6, 30, 12)),
    ],
)
def test_analysts_short_forms(written, period):
    assert period_of(written) == period


def test_a_sentence_ends_where_the_space_after_it_was_lost():
    fact = marked_fact("Rent was $5 in 2029.Fuel cost $77 in 2030.", "$77")
    assert fact.statement.previous == "Rent was $5 in 2029."
