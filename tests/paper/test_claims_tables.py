import json

import pandas as pd
import pytest
from scipy import stats

from cmlrs.paper.design import load_design
from cmlrs.paper.release import read_release
from cmlrs.paper.tables import INCOMPLETE, NOT_RELEASED, agreement_tables, judge_tables, printed_tables, rebuilt_tables
from tests.paper.release_copies import copy_release, rewrite_lines

JUDGES = load_design().judges


@pytest.fixture(scope="module")
def scores(release):
    """The raw scores, read without the package's reader."""
    rows = [
        {"judge": judge, "workflow": row["workflow"], "system": row["model_short"], "item": row["doc_key"]}
        | row["scores"]
        for judge, folder in load_design().judge_folders.items()
        for path in (release / "eval" / folder).glob("*.jsonl")
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines())
    ]
    return pd.DataFrame(rows).set_index(["judge", "workflow", "system", "item"]).sort_index()


def test_printed_tables_need_no_release():
    shapes = {table.name: (len(table.rows), *{len(table.header), *map(len, table.rows)}) for table in printed_tables()}
    assert shapes == {"Table 3": (5, 8), "Table 4": (4, 4), "Table 5": (20, 10), "Table 6": (7, 2)}


def test_rebuilt_tables_differ_from_the_printed_only_in_the_latency_and_the_costs(release):
    rebuilt = rebuilt_tables(read_release(release))
    differences = {
        (cell, ours)
        for printed, table in zip(printed_tables(), rebuilt, strict=True)
        for row, our_row in zip(printed.rows, table.rows, strict=True)
        for cell, ours in zip(row, our_row, strict=False)
        if cell != ours and not (cell.startswith("$") and ours == NOT_RELEASED)
    }
    assert differences == {("84 s", "83 s")}
    assert all(len(reason.split()) > 10 for *_, reason in rebuilt[-1].rows)


def test_judge_tables_agree_with_pandas(release, scores):
    *tables, overall = judge_tables(read_release(release))
    systems = {party.label: name for name, party in load_design().systems.items()}
    cells = scores.groupby(["judge", "workflow", "system"]).mean()
    for judge, table in zip(JUDGES, tables, strict=True):
        for workflow, system, *row in table.rows:
            means = cells.loc[judge, workflow, systems[system]]
            assert list(map(float, row)) == pytest.approx([*means, means.mean()], abs=0.00501)
    means = cells.mean(axis=1).groupby(["system", "judge"]).mean()
    for system, *row in overall.rows:
        expected = [means[systems[system], judge] for judge in JUDGES]
        assert list(map(float, row)) == pytest.approx([*expected, sum(expected) / 4], abs=0.00501)


def test_agreement_tables_agree_with_scipy(release, scores):
    spearman, *pearsons, _ = agreement_tables(read_release(release))
    # Whole totals divided once give equal floats wherever the exact means are tied.
    cells = scores.sum(axis=1).groupby(["judge", "workflow", "system"]).mean()
    for one, (_, *row) in zip(JUDGES, spearman.rows, strict=True):
        assert row == [f"{stats.spearmanr(cells[one], cells[other]).statistic:.2f}" for other in JUDGES]
    for key, table in zip(scores.columns, pearsons, strict=True):
        for one, (_, *row) in zip(JUDGES, table.rows, strict=True):
            assert row == [f"{stats.pearsonr(scores[key][one], scores[key][other]).statistic:.2f}" for other in JUDGES]


def test_a_cell_with_a_missing_row_has_no_figure(release, tmp_path):
    copy = copy_release(release, tmp_path / "release")
    rewrite_lines(copy / "eval/scores/W1_opus.jsonl", lambda lines: lines[1:])
    first, second, *_ = rebuilt_tables(read_release(copy))[2].rows
    assert set(first[2:]) == {INCOMPLETE}
    assert INCOMPLETE not in second
