"""Charts to pictures, with matplotlib. Start at `pictures`.

Each kind of chart has a module, whose `figure` makes a sheet of the right size. Lengths are in inches, and the sizes of
text and markers in points. Axes are placed by `layout`, not by a layout engine, so that panels have one size in every
figure and a narrow screen knows where to part them.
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
