"""Run a command, and print its seconds, processor seconds and peak gigabytes: stopwatch.py COMMAND ...

A process's peak memory starts from its parent's, so this small one stands between a benchmark and what it measures.
"""

import os
import subprocess
import sys
import time

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024  # in bytes

start = time.perf_counter()
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(process.pid, 0)
seconds = time.perf_counter() - start
print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * MAXRSS_UNIT / 1e9)
sys.exit(os.waitstatus_to_exitcode(status))
