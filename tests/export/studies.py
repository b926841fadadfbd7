"""A small study on disk, made without any model."""

import cmlrs
from cmlrs.tables.writing import Sheet, write_table
from tests.study.helpers import DEBT_TASK, filing, make_study

FORMULA = "=HYPERLINK(1)"
TEXTS = {"doc0": f"{FORMULA} {filing(0)}", "doc1": "Issuer 1 plc offers $950 million.", "doc2": filing(2)}
SCORES = {"doc0": (5, 5, 4, 4, 5, 4, 5), "doc1": (1, 3, 2, 4, 4, 3, 5)}
NOTICE = "An illustration: nothing here is a real model's."


def import_rows(folder, columns, rows):
    write_table(path := folder.parent / "import.csv", Sheet("rows", columns, rows))
    cmlrs.import_file(folder, path)


def small_study(folder, gate=""):
    """Three outputs of one system, two of them rated by a model and a person."""
    make_study(folder, documents=3, systems=(), judges=(), study=f'notice = "{NOTICE}"', tasks=DEBT_TASK + gate)
    import_rows(folder, ["item", "system", "output"], [[item, "house", text] for item, text in TEXTS.items()])
    columns = ["item", "system", "rater", "rater_type", *(f"D{n}" for n in range(1, 8)), "comment"]
    raters = {"judge": "model", "Ann": "person"}
    rows = [[item, "house", *rater, *scores, FORMULA] for item, scores in SCORES.items() for rater in raters.items()]
    import_rows(folder, columns, rows)
    return folder


def sign(folder, target, verdict="pass", reason="Checked by hand."):
    cmlrs.assess(folder).sign([target], verdict, "Bo Chen", reason)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
