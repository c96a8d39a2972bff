"""What the benchmarks share: simulated predictions, and the time and memory of a whole process."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

REPORTLIB = str(Path(sys.executable).with_name("reportlib"))
# A process's peak memory starts from its parent's, so a small one in between does the measuring.
MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6))
sys.exit(os.waitstatus_to_exitcode(status))
"""


def predictions(rows, models=3, seed=0):
    """Simulated probabilities of models that see a risk through more and more noise. A fifth are positive."""
    random = np.random.default_rng(seed)
    risk = random.normal(-2.2, 1.9, int(rows))
    columns = {"y": (random.logistic(size=risk.size) < risk).astype(np.int8)}
    for number, noise in enumerate(np.linspace(0.7, 2.4, models), 1):
        columns[f"m{number}"] = 1 / (1 + np.exp(0.3 - 0.7 * (risk + random.normal(0, noise, risk.size))))
    return pa.table(columns)


def measure(commands, repeats=1):
    """The median seconds and peak gigabytes of each command. They take turns, so that drift hits all alike."""
    compileall.compile_dir(Path(__file__).parents[1] / "reportlib", quiet=1)  # as an installed package is
    runs = {name: [] for name in commands}
    quiet = os.environ | {"DO_NOT_TRACK": "1", "EVIDENTLY_DISABLE_TELEMETRY": "1"}
    for _ in range(repeats):
        for name, command in commands.items():
            done = subprocess.run([sys.executable, "-c", MEASURE, *map(str, command)], capture_output=True, env=quiet)
            if done.returncode:
                sys.exit(f"{name} failed: {done.stderr.decode()[-800:]}")
            runs[name].append([*map(float, done.stdout.split())])
    return {name: tuple(map(statistics.median, zip(*timings, strict=True))) for name, timings in runs.items()}


def seconds(call, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def cell(result):
    return f"{result[0]:.2f} s, {result[1]:.2f} GB" if result else "not run"
