from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture
def init(cli):
    """Run `init` on a CSV file for each table, and give the config's path."""

    def init(*tables):
        for number, table in enumerate(tables):
            pd.DataFrame(table).to_csv(f"f{number}.csv", index=False)
        assert cli("init", *(f"f{number}.csv" for number in range(len(tables))))[0] == 0
        return Path("f0.yaml")

    return init
