from functools import cache

import pytest

pytest.register_assert_rewrite("tests.report.checks", "tests.report.claims", "tests.report.reference")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Gives the study that a function in studies.py describes, which is built only once."""
    return cache(lambda describe: describe(tmp_path_factory.mktemp(describe.__name__)))
