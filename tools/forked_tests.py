"""Run pytest again and again on a copy of the project, each time in a fork that has the libraries already loaded."""

import importlib
import importlib.util
import multiprocessing
import os
import pickle
import resource
import shutil
import sys
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import coverage
import pytest

ROOT = Path(__file__).resolve().parents[1]
# Importing these takes longer than most runs. reportlib itself must not be among them: each fork reads it afresh.
LIBRARIES = (
    "jinja2",
    "lxml.html",
    "markdown",
    "matplotlib.backends.backend_svg",
    "matplotlib.figure",
    "pandas",
    "pyarrow.compute",
    "pydantic.main",
    "scipy.stats",
    "sklearn.metrics",
    "statsmodels.api",
    "yaml",
)
MOST_MEMORY = 4 << 30  # a fault may turn a loop endless, and it must not take the machine with it


def work_in_a_copy(folder):
    """From here on, the current folder is a copy of the project, and reportlib is imported from it."""
    ignored = shutil.ignore_patterns(".*", "__pycache__", "output", "dist")
    copy = shutil.copytree(ROOT, Path(folder, "project"), ignore=ignored)
    os.chdir(copy)
    sys.path.insert(0, str(copy))
    os.environ.update(PYTHONPATH=str(copy), OPENBLAS_NUM_THREADS="1")
    for name in LIBRARIES:
        importlib.import_module(name)


@contextmanager
def broken_by(fault):
    """With a fault in its file."""
    source = fault.path.read_text("utf-8")
    _rewrite(fault.path, fault.apply(source))
    try:
        yield
    finally:
        _rewrite(fault.path, source)


def _rewrite(path, source):
    path.write_text(source, "utf-8")
    # Python would trust the old bytecode if the size and the second were the same.
    Path(importlib.util.cache_from_source(str(path))).unlink(missing_ok=True)


@dataclass(eq=False)  # pytest needs to hash its plugins
class Run:
    """What a run of the tests showed. It is a pytest plugin, and tests go by their node ids."""

    order: list | None = None  # the tests to run, if not all
    failure: str | None = None
    seconds: dict = field(default_factory=lambda: defaultdict(float))
    fixtures: dict = field(default_factory=dict)  # by test
    shared_fixtures: set = field(default_factory=set)  # the project's own that outlive a test
    tests_by_line: dict = field(default_factory=dict)  # by file, and then by line

    def pytest_collection_modifyitems(self, items):
        self.fixtures = {item.nodeid: set(item.fixturenames) for item in items}
        if self.order is not None:
            by_id = {item.nodeid: item for item in items}
            items[:] = [by_id[test] for test in self.order if test in by_id]

    def pytest_fixture_setup(self, fixturedef):
        if fixturedef.scope != "function" and fixturedef.func.__module__.startswith("tests"):
            self.shared_fixtures.add(fixturedef.argname)

    def pytest_runtest_logstart(self, nodeid):
        if tracer := coverage.Coverage.current():
            tracer.switch_context(nodeid)

    def pytest_runtest_logreport(self, report):
        self.seconds[report.nodeid] += report.duration
        if report.failed:
            self.failure = report.nodeid

    def fastest_first(self, tests):
        """The tests, with all that share a fixture with one: what it builds is credited only to the first to ask."""
        batches = defaultdict(list)
        for test, fixtures in self.fixtures.items():
            batches[min(fixtures & self.shared_fixtures, default=test)].append(test)
        wanted = [batch for batch in batches.values() if tests.intersection(batch)]
        return [test for batch in sorted(wanted, key=self.seconds_for) for test in batch]

    def seconds_for(self, tests):
        return sum(self.seconds[test] for test in tests)


def run_tests(paths, order=None, timeout=None, traced=False):
    """Run the tests in `paths` up to the first failure. A crash or a timeout is a failure too."""
    result = Path("run.pickle").resolve()
    result.unlink(missing_ok=True)
    fork = multiprocessing.get_context("fork").Process(target=_in_the_fork, args=(paths, order, traced, result))
    fork.start()
    fork.join(timeout)
    if fork.is_alive():
        fork.kill()
        fork.join()
        return Run(failure="a timeout")
    return pickle.loads(result.read_bytes()) if result.exists() else Run(failure="a crash")


def _in_the_fork(paths, order, traced, result):
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    run = Run(order)
    tracer = coverage.Coverage(data_file=None, source=["reportlib"], config_file=False)
    if traced:
        tracer.set_option("run:core", "ctrace")  # the default on newer Pythons keeps no contexts
        tracer.start()
    options = ["-x", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", f"--basetemp={result.with_name('scratch')}"]
    status = pytest.main([*options, *paths], plugins=[run])
    if status != pytest.ExitCode.OK and not run.failure:
        run.failure = "collecting the tests"
    if traced:
        tracer.stop()
        data = tracer.get_data()
        for file in data.measured_files():
            run.tests_by_line[Path(file).relative_to(result.parent)] = dict(data.contexts_by_lineno(file))
    result.write_bytes(pickle.dumps(run))
