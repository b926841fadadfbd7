import pytest

from cmlrs.evidence.tracing import trace
from tests.evidence.filing import FILING, document, marked

STORMS = "Gulf hurricanes and floods have damaged warehouses and delayed vessels, raising insurance premiums"
STYLES = [
    "Total debt was $1,640 million ({page}).",
    "Total debt was $1,640 million [larkspur.htm, {page}].",
    "Total debt was $1,640 million. Source: Liquidity, {page}.",
    "On {page}, total debt is put at $1,640 million.",
    "- Total debt: $1,640 million\n- Cash: $742.6 million\n\nSource: {page}",
    "Total debt was $1,640 million.[^a]\n\n[^a]: larkspur.htm, {page}",
    "Total debt was $1,640 million [1].\n\n[1] larkspur.htm, {page}",
    "| Item | Value | Source |\n|---|---|---|\n| Total debt | $1,640 million | {page} |",
]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("page", "status"),
    [
        ("p. 3", "found"),
        ("page S-2", "found"),
        ("pp. 2-3", "found"),
        ("pp. 1, 3", "found"),
        ("p. 4", "misplaced"),
        ("pp. S-1–S-1", "misplaced"),
        ("p. 40", "unsupported"),
    ],
)
def test_a_page_must_exist_and_hold_the_figure(style, page, status):
    finding = marked(style.format(page=f"«{page}»"))
    assert (finding.kind, finding.status) == ("citation", status)


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Revenue was $3.0bn («Item 7»).", "found"),
        ("Revenue was $3.0bn («Item 8»).", "misplaced"),
        ("Revenue was $3.0bn («Item 12»).", "unsupported"),
        ('Net proceeds are $891.4m (see "«Use of Proceeds»").', "found"),
        ('Net proceeds are $891.4m (see "«Dividend Policy»").', "unsupported"),
        ("Net proceeds are $891.4m («other.pdf»).", "unsupported"),
        ("Net proceeds are $891.4m («DOC 02»).", "unsupported"),
        ("Net proceeds are $777.7m («p. 4»).", "unsupported"),
        ("Net proceeds are $891.4m.«[^9]»", "unsupported"),
        ("See [the filing](«https://example.com/larkspur.htm»).", "unsupported"),
        ("| Total debt | Page |\n|---|---|\n| $1,640m | «4» |", "misplaced"),
        (
            f"{STORMS} («p. 4»).",
            "found",
        ),
        (
            f"{STORMS} («p. 2»).",
            "misplaced",
        ),
    ],
)
def test_sections_documents_footnotes_and_links(output, status):
    assert marked(output, kind="citation").status == status


def test_the_right_section_with_the_wrong_page_faults_the_page_alone():
    findings = trace("Revenue was $3.0bn (Item 7, p. 4).", [FILING])
    assert [each.status for each in findings] == ["found", "found", "misplaced"]


def test_each_figure_answers_to_its_own_citation():
    output = "Revenue was $3.0bn (p. 2) and total debt $1,640m (p. 3), against net proceeds of $891.4m."
    assert [each.status for each in trace(output, [FILING])] == ["found"] * 5


def test_a_source_without_pages_vouches_only_for_pages_that_it_names():
    flat = document("Contents Use of Proceeds S-15 Risk Factors S-8 The fee is $25 million.")
    assert marked("The fee is $25m («S-15»).", flat).status == "found"
    assert marked("The fee is $25m («p. 7»).", flat).status == "unsupported"


def test_laws_forms_and_sections_said_to_be_missing_are_not_citations():
    output = (
        "Filed (S-4) under Section 5 of the Securities Act. Legal matters (Item 3) are not included in the excerpt."
    )
    assert trace(output, [FILING]) == ()
