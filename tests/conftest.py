import gc
import hashlib
import os
import pickle
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import pytest
import sklearn
from fontTools import subset
from threadpoolctl import threadpool_limits

import reportlib
from reportlib.cli import _keep_one_heap, main

# By default, a quarter of a test that draws goes on searching the many imported libraries for garbage.
gc.set_threshold(100_000)
_keep_one_heap()  # as on the command line


def pytest_collection_finish():
    gc.freeze()  # so that no collection searches the libraries


@pytest.fixture(autouse=True, scope="session")
def _one_thread_for_linear_algebra():
    """As on the command line. Idle threads spin, and so take time from the other workers."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True, scope="session")
def _no_needless_work_in_libraries():
    """Most of saving a figure as PDF goes on a font's layout tables, which a PDF does not use."""
    without_layout = partial(
        subset.Options, drop_tables=[*subset.Options().drop_tables, "GDEF", "GPOS", "GSUB", "MATH"]
    )
    with mock.patch.object(subset, "Options", without_layout), sklearn.config_context(skip_parameter_validation=True):
        yield


@pytest.fixture(autouse=True, scope="session")
def _each_picture_drawn_once(tmp_path_factory):
    """In a parallel run, the workers share the picture of a chart that is equal in every field to an earlier one."""
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if not worker:
        return
    from reportlib.figures.drawing import pictures

    render, folder = pictures.render, tmp_path_factory.getbasetemp().parent

    def render_once(*arguments):
        path = folder / hashlib.sha256(pickle.dumps(arguments)).hexdigest()
        if not path.exists():
            unfinished = path.with_suffix(f".{worker}")
            unfinished.write_bytes(pickle.dumps(render(*arguments)))
            unfinished.replace(path)
        return pickle.loads(path.read_bytes())

    pictures.render = render_once


@pytest.fixture
def tmp_path(tmp_path_factory):
    """pytest's own lists all the earlier folders to number the next, which thousands of tests make slow."""
    return Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))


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
