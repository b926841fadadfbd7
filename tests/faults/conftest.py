import os

import pytest

from cmlrs.errors import CmlrsError
from cmlrs.report import quarto


@pytest.fixture(scope="session")
def pages_cache(tmp_path_factory):
    """A cache for what Quarto renders, shared between xdist's workers."""
    try:
        quarto.find()
    except CmlrsError:
        pytest.skip("needs Quarto: run `make setup`")
    base = tmp_path_factory.getbasetemp()
    return (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "pages-cache"
