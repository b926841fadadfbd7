"""Words put in the place of others, and movements and results with no figure."""

import pytest

import cmlrs
from cmlrs.documents.reading import from_text

PROSE = """Operating review

We recorded a non-cash impairment charge of $23.6 million on the Brindlewood trademark, after a weak holiday season.
Our Corvella brand opened a warehouse. Corvella and Brindlewood are sold online.
Sales fell by $41.7 million from Halvane, $12.3 million from Ostrim and $6.2 million from Quillon.
Noninterest expense included an accrual for the FDIC special assessment on uninsured deposits.
We file reports with the SEC. In 2021 the attorney general sent a subpoena about warranty marketing to dealers.
In the spring we issued $340 million of 3.125% Singapore dollar notes. We also hedge the Swiss franc.
We intend to finance the purchase price of the foundry from cash on hand.
The reserve was increased because of higher expected settlement values for asbestos claims.
Unless the lenders extend the loan we must repay it, so substantial doubt exists about our survival as a going concern.
Plants in Mexico make the wiring harnesses for tractors. We have an office in Poland.
We have served as the company's auditor since 2006."""

TABLES = """# Statements of operations

| | 2024 | 2023 |
|---|---|---|
| Net sales | 910 | 870 |
| Operating (loss) income | (24) | 12 |
| Net loss | (31) | (8) |

# Balance sheets

| | September 30, 2024 | December 31, 2023 |
|---|---|---|
| Inventories, net | 196 | 212 |
| Accounts payable | 88 | 70 |

# Net sales

| | 2024 | 2023 |
|---|---|---|
| Marine | 300 | 340 |
| Forestry | 610 | 530 |"""

GRADES = """# Debt ratings

| Entity |  | Moody's | S&P | Fitch |
|  | Long Term | A2 | BBB+ | A |
| Orlin Pumps | Short Term | N/A | A-2 | F1 |"""


def open_terms(text, source):
    findings = cmlrs.check(text, [from_text(source, "filing.md")]).findings
    return [each for each in findings if each.kind == "term" and each.is_open]


@pytest.mark.parametrize(
    ("source", "sentence", "right", "wrong", "cause"),
    [
        (PROSE, "It took a $23.6m write-down of the {} trademark.", "Brindlewood", "Corvella", "entity"),
        (PROSE, "It took a $23.6m write-down of the {} trademark.", "Brindlewood", "Fennimore", "absent"),
        (PROSE, "Sales of {} fell $41.7m.", "Halvane", "Quillon", "unclear"),
        (PROSE, "Costs include the {} special assessment on deposits.", "FDIC", "SEC", "contradicted"),
        (PROSE, "It sold $340m of 3.125% {} notes.", "Singapore dollar", "Swiss franc", "contradicted"),
        (PROSE, "It will pay for the foundry from {}.", "cash on hand", "a bridge loan", "unclear"),
        (PROSE, "Tractor wiring harnesses are made in {}.", "Mexico", "Poland", "contradicted"),
        (PROSE, "The charge reflects {} settlement values for asbestos claims.", "higher", "lower", "contradicted"),
        (PROSE, "The attorney general's {} subpoena is about warranty marketing.", "2021", "2019", "unclear"),
        (
            PROSE,
            "It flags {} about its survival as a going concern.",
            "substantial doubt",
            "no substantial doubt",
            "contradicted",
        ),
        (PROSE, "One firm has been the auditor, of a maker of pumps, since {}.", "2006", "2012", "contradicted"),
        (TABLES, "In 2024 it reported an operating {}.", "loss", "profit", "sign"),
        (TABLES, "The net loss {} in 2024.", "increased", "decreased", "direction"),
        (TABLES, "It saw a net sales {} in 2024.", "increase", "decline", "direction"),
        (TABLES, "There was {} in marine sales.", "a decrease", "an increase", "direction"),
        (TABLES, "The inventory balance has {} since December.", "fallen", "risen", "direction"),
        (
            TABLES,
            "It reported a decrease in net inventories{} compared with December.",
            "",
            " and accounts payable",
            "direction",
        ),
        (GRADES, "Orlin is rated {} by Fitch.", "A", "BBB+", "contradicted"),
    ],
)
def test_a_wrong_word_is_raised_and_the_right_one_is_not(source, sentence, right, wrong, cause):
    assert open_terms(sentence.format(right), source) == []
    assert [each.cause for each in open_terms(sentence.format(wrong), source)] == [cause]


def test_a_substitute_is_shown_with_the_word_that_the_source_has():
    [finding] = open_terms("It took a $23.6m write-down of the Corvella trademark.", PROSE)
    assert (finding.text, finding.match) == ("Corvella", "Brindlewood")
    assert finding.reason == "The source says “Brindlewood”, not “Corvella”."


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        (PROSE, "Corvella is the brand to watch."),
        (PROSE, "Brands like Fennimore could face an impairment of a trademark after a weak holiday season."),
        (TABLES, "Inventories were higher than a year earlier."),  # The source has no such date.
        (TABLES, "It has not reported an operating profit."),
        (TABLES, "It reported an operating profit in 2023."),
        (
            "The notes will be structurally subordinated to all debts.",
            "Subsidiaries owe $2bn, structurally ahead of us.",
        ),
        ("We pay a fee on the unused portion of the facility.", "It has borrowed under the facility."),
        ("On May 2, 2023, we issued three series of senior notes.", "It is marketing two series of senior notes."),
        (
            "The merger is not subject to a financing condition. Funding of the commitments is contingent on signing.",
            "Money: the funds are committed, with no financing condition.",
        ),
    ],
)
def test_what_the_source_does_not_dispute_is_left_alone(source, sentence):
    assert open_terms(sentence, source) == []


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("Cash rose because of positive cash flows from operations.", "Free cash flow was negative."),
        ("Fitch revised its outlook to stable.", "Fitch moved to a stable outlook; the other two are negative."),
        (
            "A lease counts at the lesser of its rent and its penalty.",
            "A lease may be the greater of $20m and its rent.",
        ),
    ],
)
def test_a_term_is_not_held_against_that_of_something_else(source, sentence):
    assert open_terms(sentence, source) == []


def test_an_offering_that_stands_alone_does_not_depend_on_another():
    source = "The offering of these notes is not contingent on the other series."
    assert open_terms("The deal does not depend on the other series.", source) == []
    assert [each.cause for each in open_terms("The deal depends on the other series.", source)] == ["contradicted"]
