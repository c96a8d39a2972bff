"""Put faults into a copy of the project, one at a time, and see whether a test fails: `make mutants`.

First come the named faults, each of which must be caught. Then comes a seeded sample of generated ones, of which the
share caught is reported. Some of those change nothing that matters, so read the survivors before adding tests.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from forked_tests import broken_by, run_tests, work_in_a_copy
from mutations import mutations_of
from named_faults import FAULTS, READ_BACK

PACKAGES = ("stats", "audit", "document", "figures")
GOLDEN = "tests/golden"
# A run may take this many times as long as it did without the fault, plus the time to start.
PATIENCE, START_SECONDS = 3, 20


def clean_run(paths, traced=False):
    """A run without a fault. It must pass, or every fault would look caught."""
    run = run_tests(paths, traced=traced)
    if run.failure:
        sys.exit(f"Even without a fault, this fails: {run.failure}")
    return run


def time_allowed(clean, tests):
    return PATIENCE * clean.seconds_for(tests) + START_SECONDS


def try_named_faults():
    """Whether the read-back tests catch every named fault."""
    outdated = [
        f"{fault.path} must have exactly one: {fault.right}"
        for fault in FAULTS
        if not fault.path.exists() or fault.path.read_text("utf-8").count(fault.right) != 1
    ]
    if outdated:
        sys.exit("\n".join(["Bring tools/named_faults.py up to date.", *outdated]))
    clean_runs = {tests: clean_run([tests]) for tests in {fault.tests for fault in FAULTS}}
    failures = []
    for fault in FAULTS:
        clean = clean_runs[fault.tests]
        with broken_by(fault):
            failure = run_tests([fault.tests], timeout=time_allowed(clean, clean.fixtures)).failure
        print(f"caught    {fault.name}, by {failure}" if failure else f"SURVIVED  {fault.name}", flush=True)
        failures.append(failure)
    return all(failures)


def tests_for(mutation, clean):
    """The tests that could notice a mutation, the fastest first."""
    by_line = clean.tests_by_line.get(mutation.path, {})
    lines = by_line if mutation.runs_on_import else mutation.lines
    tests = {test for line in lines for test in by_line.get(line, ())}
    if mutation.runs_on_import:  # a constant may be read from another module
        tests |= {test for test in clean.fixtures if test.startswith(READ_BACK)}
    return clean.fastest_first(tests)


def outcome_of(mutation, clean, golden):
    """`clean` and `golden` are runs without a fault. The golden pages get only what no other test catches."""
    tests = tests_for(mutation, clean)
    files = sorted({test.partition("::")[0] for test in tests})
    with broken_by(mutation):
        if tests and run_tests(files, tests, time_allowed(clean, tests)).failure:
            return "caught"
        if golden and run_tests([GOLDEN], timeout=time_allowed(golden, golden.fixtures)).failure:
            return "golden"
    return "survived" if tests else "not run"


def try_generated_faults(options):
    """Print each sampled fault's outcome, the share caught in each package, and the survivors."""
    paths = [path for package in options.packages for path in sorted(Path("reportlib", package).rglob("*.py"))]
    mutations = [mutation for path in paths for mutation in mutations_of(path, path.read_text("utf-8"))]
    sample = random.Random(options.seed).sample(mutations, min(options.sample, len(mutations)))
    mirrors = [f"tests/{package}" for package in PACKAGES if Path("tests", package).exists()]
    clean = clean_run(options.tests or [READ_BACK, *mirrors], traced=True)
    golden = clean_run([GOLDEN]) if options.golden else None

    print(f"\n{len(sample)} of {len(mutations):,} generated faults, with seed {options.seed}:")
    counts = {package: Counter() for package in (*options.packages, "all")}
    survivors = []
    for mutation in sample:
        outcome = outcome_of(mutation, clean, golden)
        print(f"{outcome:9} {mutation}", flush=True)
        counts[mutation.path.parts[1]][outcome] += 1
        counts["all"][outcome] += 1
        if outcome != "caught":
            survivors.append(f"{mutation}  ({outcome})")
    print_shares(counts)
    if survivors:
        print("\nSurvivors:", *sorted(survivors), sep="\n")


def print_shares(counts):
    print(f"\n{'Package':10}{'Tried':>7}{'Caught':>8}{'Share':>7}{'Only by a golden page':>23}{'Run by no test':>16}")
    for package, count in counts.items():
        if tried := count.total():
            caught = count["caught"]
            print(f"{package:10}{tried:7}{caught:8}{caught / tried:7.0%}{count['golden']:23}{count['not run']:16}")


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=100, help="how many generated faults to try (default: 100)")
    parser.add_argument("--seed", type=int, default=1, help="picks the sample (default: 1)")
    parser.add_argument("--packages", nargs="+", default=PACKAGES, choices=PACKAGES, help="where to put them")
    parser.add_argument("--tests", nargs="+", help=f"the tests to use (default: {READ_BACK} and the packages' own)")
    parser.add_argument("--golden", action="store_true", help="try the golden pages on the survivors, counted apart")
    parser.add_argument("--skip-named", action="store_true", help="leave out the named faults")
    return parser.parse_args()


def main():
    options = parse_options()
    with tempfile.TemporaryDirectory() as folder:
        work_in_a_copy(folder)
        named_are_caught = options.skip_named or try_named_faults()
        if options.sample:
            try_generated_faults(options)
    sys.exit(0 if named_are_caught else 1)


if __name__ == "__main__":
    main()
