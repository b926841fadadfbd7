"""Figures as analysts write them: with inherited periods, directions, qualifiers and other things' names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmlrs.evidence.decide import CAUSES
from cmlrs.evidence.facts.calendar import Calendar, read_calendar
from cmlrs.evidence.parse.periods import Period, period_of, periods_in
from cmlrs.evidence.tracing import trace
from tests.evidence.filing import FILING, document, marked

INTERIM = document("""\
# Wrenfield Outfitters Inc.
Fiscal 2025 is the year ending January 31, 2026.
## Statements of Income
(in millions, except per share amounts)

|  | Three Months Ended | Three Months Ended | Six Months Ended | Six Months Ended |
|  | August 2, 2025 | August 3, 2024 | August 2, 2025 | August 3, 2024 |
| Net sales: |  |  |  |  |
| Domestic | $1,830 | $1,905 | $3,544 | $3,671 |
| International | 412 | 377 | 806 | 741 |
| Total net sales | 2,242 | 2,282 | 4,350 | 4,412 |
| Cost of sales | 1,391 | 1,438 | 2,719 | 2,790 |
| Operating income | 263 | 238 | 471 | 440 |
| Interest expense | (17) | (22) | (35) | (43) |
| (Gain) loss on disposal | (29) | — | (29) | 6 |
| Net income attributable to shareowners | $187 | $161 | $331 | $297 |

Adjusted operating income was $279 million. Comparable sales were (3.4)% in the quarter.
The fee is $120 million if paid before May 5, 2026, rising to $150 million if paid after May 5, 2026.""")


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Q2 FY25 sales were «$2.24bn».", "found"),
        ("# Q2 FY25 review\n\nOperating income was «$263m».", "found"),
        ("# Q2 FY25 review\n\nOperating income was $263m against «$238m».", "found"),
        ("# Q2 FY25 review\n\nFirst-half operating income was «$471m».", "found"),
        ("# Q2 FY25 review\n\nOperating income was $263m, above last year's «$238m».", "found"),
        ("Sales in Q2 2024 were $2,282m and in Q2 2025 they were «$2,242m».", "found"),
        ("Net income for Q2 FY25 = «$187 million»\nNet income for Q2 FY24 = $161 million", "found"),
        ("There was a gain on disposal of «$29 million».", "found"),
        ("Operating income by quarter:\nQ2 FY25: $263m\nQ2 FY24: «$238m»", "found"),
        ("International sales rose «9.3%» to $412m.", "derived"),
        ("Q2 sales fell «1.75%» from 2024 to 2025.", "derived"),
        ("Q2 FY25 gross margin was «38.0%».", "derived"),
        ("The operating margin widened about «130bps» in Q2 FY25.", "derived"),
        ("International sales of $412m are «18%» of the total.", "derived"),
        ("Q2 FY25 EBIT covered interest «15.5x».", "derived"),
        ("| | Q2 FY25 |\n|---|---|\n| Sales | $2,242m |\n| Growth | «-1.8%» |", "derived"),
        ("The fee is «$150m» after May 5.", "found"),
    ],
)
def test_a_right_figure_passes(output, status):
    assert marked(output, INTERIM).status == status


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("# Q2 FY25 review\n\nOperating income was «$471m».", "period"),
        ("# Q2 FY25 review\n\nOperating income was «$238m».", "period"),
        ("# Note of September 9, 2025\n\nOperating income was «$238m».", "period"),
        ("Total sales rose to «$2,242m» in Q2.", "direction"),
        ("Domestic sales grew «3.9%» to $1,830m.", "direction"),
        ("Domestic sales were $1,830m. International sales were «$1,830m».", "line-item"),
        ("Net income was $187m.\n\nIt made a net loss of «$187m».\n\nInterest expense was $17m.", "sign"),
        ("GAAP operating income was «$279m».", "qualifier"),
        ("Comparable sales were «3.4%».", "sign"),
        ("Interest income was «$17m» in Q2 FY25.", "unclear"),
        ("Operating income was «$264m» in Q2 FY25.", "last-digit"),
        ("Operating income was «$340m» in Q2 FY25.", "contradicted"),
        ("It returned «29%» of free cash flow.", "not-recomputed"),
        ("The pension deficit is about «$400m».", "absent"),
        ("It came to «$1,391 million».", "unclear"),
        ("Holloway Mills had total net sales of «$2,242m».", "unclear"),
        ("The fee is «$120m» after May 5.", "qualifier"),
        ("It has «2050» stores.", "absent"),
    ],
)
def test_a_wrong_or_doubtful_figure_has_its_cause(output, cause):
    finding = marked(output, INTERIM)
    assert (finding.cause, finding.status) == (cause, CAUSES[cause][0])


@pytest.mark.parametrize(
    ("table", "right", "wrong"),
    [
        ("|  | MAY 31, 2025 | MAY 31, 2024 |\n| Inventories | 7,481 | 7,511 |", "May 31, 2025", "May 31, 2024"),
        (
            "|  |  | March 31 |\n| Inventories | 2025 | 7,511 |\n|  | 2024 | 7,481 |\n| Cash | 2025 | 90 |",
            "March 31, 2024",
            "March 31, 2025",
        ),
        (
            "|  | Year ended June 30, 2025 |\n|--|--|\n| Inventories, beginning of year | 7,481 |",
            "June 30, 2024",
            "June 30, 2025",
        ),
        (
            "|  | June 30, 2025 | June 30, 2024 |\n| Inventories sold forward, July 2028 | 7,481 | 7,511 |",
            "June 30, 2025",
            "June 30, 2024",
        ),
    ],
    ids=["capitals", "a row for each year", "opening balance", "a later date in the row"],
)
def test_a_cell_is_dated_however_its_table_is_laid_out(table, right, wrong):
    source = document(f"(in millions of dollars)\n\n{table}")
    for day, cause in ((right, None), (wrong, "period")):
        findings = trace(f"Inventories were $7,481 million at {day}.", [source])
        assert findings[0].cause == cause


def test_a_sentence_of_the_source_has_its_period_too():
    assert marked("Sales were «$612m» in 2023.", document("Revenue was $612 million in 2024.")).cause == "period"


def test_a_correction_comes_from_the_row_shown():
    finding = marked("# Q2 FY25\n\nOperating income was «$471m».", INTERIM)
    assert finding.reason.startswith("The period is wrong") and "263 million" in finding.reason
    assert "| 263 |" in finding.passage
    assert (finding.row, finding.column) == ("Operating income", "Six Months Ended August 2, 2025")


def test_a_question_dates_its_answer_but_does_not_vouch_for_its_amounts():
    assert marked("Revenue was «$2,640 million».", query="What was revenue in 2024?").cause == "period"
    assert marked("Revenue was «$3,400 million» in 2024.", query="Was 2024 revenue $3,400 million?").fails


def test_digits_may_be_spaced_in_a_cell():
    source = document("| NOK million | 2024 | 2023 |\n|---|---|---|\n| Revenue | 21 406 | 19 870 |")
    assert marked("Revenue was «NOK 21,406m» in 2024.", source).status == "found"


@pytest.mark.parametrize(
    "working",
    [
        "Cover = ($468 million + $62 million) / $62 million\n= $530 million / $62 million\n= 8.55",
        r"Margin = \frac{468}{3,000} \times 100 \approx 15.6\%",
        "Operating income = $468 million\nRevenue = $3,000 million\nMargin = Operating income / Revenue = 15.6%",
        "Revenue was $3,000 million / 1,000 = $3.0 billion.",
        "Margin = 351 / 2,640 = 0.1329\n\nRounded, the 2023 margin is 13.3%.",
    ],
)
def test_sound_working_has_nothing_open(working):
    findings = trace(working, [FILING])
    assert any(each.status == "derived" for each in findings)
    assert [each for each in findings if each.is_open] == []


def test_one_slip_is_one_finding():
    working = "Cover = ($468m + $62m) / $62m\n= $540m / $62m\n= 8.71\n\nSo cover is 8.71."
    [slip] = [each for each in trace(working, [FILING]) if each.is_open]
    assert (slip.text, slip.cause) == ("$540m", "arithmetic") and "8.71" in slip.reason


def test_a_slip_in_a_step_leaves_a_right_result_standing():
    findings = trace("Margin = 351 / 2,640 = 0.1331\n\nRounded, that is 13.3%.", [FILING])
    assert [(each.text, each.cause) for each in findings if each.is_open] == [("0.1331", "last-digit")]


@pytest.mark.parametrize(
    ("words", "period"),
    [
        ("Three Months Ended June 28, 2025", Period(2025, 6, 28, 3)),
        ("the second quarter of fiscal 2024", Period(2024, 0, 0, 3, 2, True)),
        ("1H25", Period(2025, months=6)),
        ("26 weeks ended 2 August 2025", Period(2025, 8, 2, 6)),
        ("FY'23", Period(2023, is_fiscal=True)),
    ],
)
def test_periods_are_read(words, period):
    assert period_of(words) == period


def test_a_series_of_notes_is_no_period():
    assert periods_in("the 2031 notes, and the notes due 2035") == []


def test_a_filing_shows_its_own_calendar():
    assert read_calendar(INTERIM.text)[:2] == (1, (-1,))


@given(st.integers(1, 12), st.sampled_from([0, -1]), st.integers(2000, 2040), st.integers(1, 4))
def test_a_fiscal_quarter_agrees_with_its_own_dates_and_not_with_the_year_before(last_month, offset, year, quarter):
    calendar, named = Calendar(last_month, (offset,)), Period(year, months=3, quarter=quarter, is_fiscal=True)
    end = calendar.end_of(named)
    dated = Period((end - 1) // 12, (end - 1) % 12 + 1, 28, 3)
    assert calendar.agrees(named, dated) is True
    assert calendar.agrees(named, dated._replace(year=dated.year - 1)) is False


@pytest.mark.parametrize("years", ["2023, 2024 and 2025", "2023-2025"])
def test_an_average_takes_every_year_named(years):
    source = document("|  | March 31, 2025 | March 31, 2024 | March 31, 2023 |\n| Vessels | 234 | 259 | 282 |")
    for average, status in (("258.33", "derived"), ("246.50", "unsupported")):
        assert trace(f"The average number of vessels in {years} was {average}.", [source])[-1].status == status


def test_a_loose_figure_is_not_tied_to_another_sentence_by_the_one_before():
    source = document("Wrenfield had sales of $9 billion. Our inventory turnover ratio was 4.7 times.")
    [finding] = trace("Wrenfield is more than four times its nearest rival's size by sales.", [source])
    assert finding.fails


TRANCHES = document("""\
We offer $400,000,000 of 4.95% Notes due 2029 (the “2029 Notes”) and $600,000,000 of 5.40% Notes due 2034 (the
“2034 Notes” and, together with the 2029 Notes, the “Notes”).

The notes may be redeemed at the Treasury Rate plus 15 basis points for the 2029 Notes and 20 basis points for the
2034 Notes.""")


@pytest.mark.parametrize(
    ("output", "right", "wrong"),
    [
        ("| Term | 2029 notes |\n|--|--|\n| Coupon | {} |", "4.95%", "5.40%"),
        ("| Maturity | Coupon |\n|--|--|\n| 2029 | {} |", "4.95%", "5.40%"),
        ("2029s: a short tranche. It may be redeemed at the Treasury Rate plus {}.", "15 bps", "20 bps"),
    ],
)
def test_a_tranche_is_held_to_its_own_terms(output, right, wrong):
    for value, cause in ((right, None), (wrong, "entity")):
        assert trace(output.format(value), [TRANCHES])[-1].cause == cause


def test_a_reported_figure_does_not_pass_as_the_adjusted_one():
    source = document("Diluted earnings per share were $3.18. On an adjusted basis, diluted EPS was $3.36.")
    assert not trace("Adjusted diluted EPS was $3.36.", [source])[0].is_open
    assert trace("Adjusted diluted EPS was $3.18.", [source])[0].is_open
