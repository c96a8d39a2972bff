"""Classifier audits from prediction files or arrays."""

from typing import TYPE_CHECKING

from reportlib.errors import InputError
from reportlib.version import __version__

if TYPE_CHECKING:
    from reportlib.api import Evaluation, Report, build, evaluate

__all__ = ["Evaluation", "InputError", "Report", "__version__", "build", "evaluate"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `reportlib --help` loads no NumPy.
    if name in __all__:
        from reportlib import api

        return getattr(api, name)
    raise AttributeError(f"module 'reportlib' has no attribute {name!r}")
