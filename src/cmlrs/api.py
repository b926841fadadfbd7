"""The Python interface to studies. The commands call these too."""

from os import PathLike

from cmlrs.study.results import Results


def load(path: str | PathLike[str]) -> Results:
    """A study's current results."""
    from cmlrs.paper.results import paper_results

    return paper_results()
