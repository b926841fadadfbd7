"""Whole memos: their headers, the periods that they take for granted, and results built on their own figures."""

import pytest

from cmlrs.evidence.tracing import trace
from tests.evidence.filing import document, marked

ANNUAL = document("""\
# Tarnwick Marine Inc.
Annual report for the year ended December 31, 2024. Diluted earnings per share were $3.12.
The average daily rate ("ADR") of our vessels is set yearly.
## Statements of Income
(in millions, except per share amounts)

|  | Year Ended | Year Ended |
|  | December 31, 2024 | December 31, 2023 |
| Total revenues | $4,815 | $4,390 |
| Deferred revenue recognized | 377 | 341 |
| Operating income | 612 | 655 |
| Interest expense | 94 | 81 |
| Net income | 388 | 431 |
| Diluted earnings per share | $3.12 | $3.47 |
| Adjusted EBITDA | 903 | 871 |

## Balance Sheets
(in millions)

|  | December 31, 2024 | December 31, 2023 |
| Cash and cash equivalents | $318 | $274 |
| Total debt | 2,146 | 2,233 |

| Fleet | 2024 | 2023 |
| ADR | $217.40 | $208.15 |

We had $465 million available under our revolving credit facility. There were 124,300,000 shares outstanding.
The agreed price is $52.00 per share. It is a premium of 24% over the closing price of $41.94 on March 3, 2025, and a \
premium of 37% over the average price of the last year.
Each Class A share has 3 votes, and each Class B share has 15 votes.""")
MEMO = """\
# Tarnwick Marine: annual review
To: Credit Committee
Date: 14 February 2025

We would renew the limit as it stands today. """


def causes(text):
    return [each.cause for each in trace(text, [ANNUAL]) if each.is_open]


@pytest.mark.parametrize(
    "top",
    [
        "# Tarnwick: a mixed year. Costs rose\n\nShipping research, 14 February 2025",
        "Tarnwick Marine\n14 February 2025",
        "Subject: Tarnwick at $52.00 a share\nSent: February 14, 2025",
        "**Tarnwick**\n\nPrepared February 2025 from the annual report",
    ],
)
def test_a_memos_own_date_needs_no_source(top):
    assert causes(f"{top}\n\nThe company had total revenues of $4,815m in the year.") == []


@pytest.mark.parametrize(
    "text",
    [
        "The opinion of the adviser is dated February 14, 2025.",
        "Tarnwick notes\nSettlement: February 14, 2025\n\nThe company had total revenues of $4,815m in the year.",
    ],
)
def test_the_date_of_an_event_is_still_checked(text):
    assert causes(text) == ["absent"]


def test_paragraph_numbers_are_no_figures():
    assert causes("2.1 Total revenues were $4,815m.\n\n2.2 Net income was $388m.") == []


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("Revenue was $4,815m, against $4,390m in 2023. Net income was «$388m».", "found"),
        ("Revenue beat the $4,390m of 2023, and net income was «$388m».", "found"),
        ("Revenue grew last year to «$4,815m».", "found"),
        ("Cash at the year end was «$318m».", "found"),
        ("Revs «$4.8bn», op income $612m.", "found"),
        ("The average daily rate was «$217.40».", "found"),
        ("Net income was $388m, or «$3.12» per diluted share.", "found"),
        ("Revenue leapt «9.7%» to $4,815m.", "derived"),
        ("With debt of $2,146m and cash of $318m, and adjusted EBITDA of $903m, net leverage is «2.0x».", "derived"),
        ("Cash is $318m. The revolver has $465m available, which brings the total to «$783m».", "derived"),
        ("The price is $52.00 a share.\n\nOn 124.3m shares, the equity is worth «$6.46bn».", "derived"),
        ("The price is $52.00 a share. That is «24%» above the close of $41.94.", "found"),
    ],
)
def test_a_right_figure_passes(sentence, status):
    assert marked(MEMO + sentence, ANNUAL).status == status


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("Net income was «$431m».", "period"),
        ("Revenue was $4,815m, against $4,390m in 2023. Net income was «$431m».", "period"),
        ("Cash at the year end was «$274m».", "period"),
        ("Diluted EPS rose to «$3.12» in 2024.", "direction"),  # although a sentence gives it with no direction
        ("The operating margin improved to «12.7%» from 14.9%.", "direction"),
        ("Total revenues were «$377m».", "line-item"),
        ("Total revenues were «$4.8m».", "scale"),
        ("Each Class A share has «15» votes.", "entity"),
    ],
)
def test_a_wrong_figure_has_its_cause(sentence, cause):
    assert marked(MEMO + sentence, ANNUAL).cause == cause


@pytest.mark.parametrize(
    "sentence",
    [
        "Net debt was «$2,146m».",
        "Adjusted operating income was «$612m».",
        "Interest income was «$94m».",
        "The price is $52.00 a share. That is «37%» above the close of $41.94.",
    ],
)
def test_a_figure_that_the_source_has_for_something_else_never_passes(sentence):
    assert marked(MEMO + sentence, ANNUAL).is_open


def test_a_title_may_name_its_quarter_by_the_month():
    source = document(
        "|  | Three Months Ended June 30, 2025 | Six Months Ended June 30, 2025 |\n"
        "| Net income | $612,480 | $1,781,915 |"
    )
    assert marked("# The June 2025 quarter\n\nNet income came to «$1.78m».", source).cause == "period"


def test_two_figures_that_round_alike_show_no_direction():
    source = document(
        "Research costs were $1.4 million in 2024, compared to $1.4 million in 2023.\n\n"
        "|  | 2024 | 2023 |\n| Research costs | $1,391,250 | $1,437,800 |"
    )
    assert marked("Research costs rose to «$1.4m» in 2024.", source).cause == "direction"


def test_a_lone_undated_sentence_may_be_about_any_period():
    assert marked("Net income was «$431m».", ANNUAL).status == "found"


def test_an_undated_memo_leaves_an_older_figure_in_doubt():
    figures = "Revenue was $4,815m, operating income $612m, interest $94m, cash $318m and total debt $2,146m. "
    finding = marked(f"{figures}Adjusted EBITDA was $903m and diluted EPS $3.12. Net income was «$431m».", ANNUAL)
    assert (finding.status, finding.cause) == ("unconfirmed", "unclear")


def test_a_column_belongs_to_the_company_that_heads_it():
    other = document("Total revenues were $1,276 million in 2024. " + "Then Oxcombe grew. " * 12, "filing-2.txt")
    table = "# Tarnwick and Oxcombe\n\n| | Tarnwick | Oxcombe |\n|---|---|---|\n| Revenue | $4,815m | «{}» |"
    first = document(ANNUAL.text + " Then Tarnwick grew." * 12, "filing-1.txt")
    assert marked(table.format("$1,276m"), first, other).status == "found"
    assert marked(table.format("$4,815m"), first, other).status == "misplaced"
