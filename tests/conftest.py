import gc

import pytest

import reportlib
from reportlib.cli import main

# By default, a quarter of a test that draws goes on searching the many imported libraries for garbage.
gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REPORTLIB_DEBUG", "1")
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def audit(write):
    """Build from a config's text."""
    return lambda text: reportlib.build(write("audit.yaml", text))


@pytest.fixture
def refusal(audit):
    """The message with which a config's text is refused."""

    def refusal(text):
        with pytest.raises(reportlib.InputError) as caught:
            audit(text)
        return str(caught.value)

    return refusal


@pytest.fixture
def cli(capsys):
    """Run the command line: its status, and all that it printed."""
    return lambda *arguments: (main([*map(str, arguments)]), "".join(capsys.readouterr()))
