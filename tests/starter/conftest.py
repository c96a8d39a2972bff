import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

import reportlib


@pytest.fixture
def init(cli):
    """Run `init` on each table, saved as CSV, or on each file that is named; and give the config's path."""

    def init(*tables):
        names = [table if isinstance(table, str) else f"f{number}.csv" for number, table in enumerate(tables)]
        for name, table in zip(names, tables, strict=True):
            if not isinstance(table, str):
                pd.DataFrame(table).to_csv(name, index=False)
        status, said = cli("init", *names, "-o", "f0.yaml")
        assert status == 0, said
        return Path("f0.yaml")

    return init


@pytest.fixture
def written(init):
    """The keys that `init` sets, with a blank as an empty text."""
    return lambda *tables: yaml.load(init(*tables).read_text("utf-8"), yaml.BaseLoader)


@pytest.fixture
def audited(init):
    """The models of a build from what `init` writes, with these blanks filled in."""

    def audited(*tables, **answers):
        config = init(*tables)
        text = config.read_text("utf-8")
        for key, answer in answers.items():
            text, blanks = re.subn(rf"(?m)^( *{key}:) *(#.*)?$", rf"\1 {answer}", text)
            assert blanks, f"{key} is not blank in\n{text}"
        config.write_text(text, "utf-8")
        return reportlib.build(config).models

    return audited
