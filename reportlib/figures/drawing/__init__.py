"""Charts to pictures, with matplotlib. Everything is placed in inches: automatic layout would double the time.

Each kind of chart has a module, in which `draw(chart, axes)` draws onto axes that it is given, and `figure(chart)`
makes a figure of the right size around them, with a legend. `pictures` saves that figure.
"""

import os
import sys
from contextlib import suppress


def _import_matplotlib() -> None:
    """Jupyter's MPLBACKEND fails the import wherever Jupyter's backend is not installed, and files need no backend."""
    backend = os.environ.pop("MPLBACKEND")
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):  # where it is installed, the caller's own plots still get it
        matplotlib.rcParams["backend"] = backend


if os.environ.get("MPLBACKEND") and "matplotlib" not in sys.modules:
    _import_matplotlib()
