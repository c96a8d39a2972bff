"""Build reports: the same as `reportlib build`. With no arguments, config/ goes into output/."""

import sys
from pathlib import Path

from reportlib.cli import run

if __name__ == "__main__":
    here = Path(__file__).parent
    run(["build", *(sys.argv[1:] or [str(here / "config"), "-o", str(here / "output")])])
