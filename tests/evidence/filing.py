"""A small invented filing, and a way to ask what became of one figure."""

from cmlrs.documents.document import Document, Page
from cmlrs.evidence.tracing import trace

COVER = """\
# Larkspur Freight, Inc.
$900,000,000 Senior Notes
We are offering $400,000,000 of 4.250% Senior Notes due 2030 and $500,000,000 of 5.125% Senior Notes due 2035.
The 2030 notes will mature on March 15, 2030, and the 2035 notes will mature on June 1, 2035.
The notes will be issued on March 15, 2025. The ISIN of the 2030 notes is US0378331005.

|  | Price to Public | Underwriting Discount | Proceeds to Us |
| Per 2030 Note | 99.712% | 0.600% | 99.112% |
| Per 2035 Note | 101.239% | 0.650% | 100.589% |"""

RESULTS = """\
# Item 7. Results of Operations
(in millions, except per share amounts)

|  | Year Ended December 31, | Year Ended December 31, | Year Ended December 31, |
|  | 2024 | 2023 | 2022 |
| Revenues | $3,000 | $2,640 | $2,310 |
| Cost of revenues | 1,875 | 1,716 | 1,502 |
| Gross profit | 1,125 | 924 | 808 |
| Research and development | 214 | 187 | 166 |
| Operating income | 468 | 351 | 297 |
| Interest expense | (62) | (48) | (41) |
| Net income (loss) | $311 | $(87) | $196 |
| Basic earnings per share | $2.59 | $(0.73) | $1.66 |
| Diluted earnings per share | $2.55 | $(0.73) | $1.62 |

Fuel costs decreased 7.4% in 2024. Harbor and Inland accounted for 18.3% and 12.6%, respectively, of our revenues.
We had 12,480 employees and 120,077,216 shares outstanding at December 31, 2024."""

LIQUIDITY = """\
# Item 8. Liquidity
We held cash and cash equivalents of $742.6 million and short-term investments of $118.9 million. Total debt was \
$1,640 million. Our German subsidiary has a €250 million term loan at EURIBOR plus 175 basis points. The revolving \
credit facility has a term of five (5) years and requires a leverage ratio of no more than 3.75 to 1.00.
# Risk Factors
We depend on a small number of rail carriers, and we may not be able to replace them on acceptable terms. A prolonged \
strike at any of our ports could"""

RISKS = """\
Table of Contents
materially harm our customers’ willingness to renew their long-term contracts.
Hurricanes and flooding along the Gulf coast have damaged warehouses, delayed vessels and raised insurance premiums.
# Use of Proceeds
We estimate net proceeds of $891.4 million, which we will use to repay $350 million of commercial paper."""

FILING = Document(
    "larkspur.htm", (Page(1, COVER), Page(2, RESULTS, "S-1"), Page(3, LIQUIDITY, "S-2"), Page(4, RISKS, "S-3"))
)


def document(text, name="source.txt"):
    return Document(name, (Page(1, text),))


def marked(output, *documents, kind=None, query=None):
    """The finding on the part of an output that stands between « and »."""
    start, end = output.index("«"), output.index("»") - 1
    findings = trace(output.replace("«", "").replace("»", ""), documents or [FILING], query=query)
    on_it = [each for each in findings if each.start < end and each.end > start and kind in (None, each.kind)]
    assert on_it, findings
    return on_it[0]
