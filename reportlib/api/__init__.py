"""The Python interface."""

from reportlib.api.functions import build, evaluate
from reportlib.api.results import Evaluation, Report

__all__ = ["Evaluation", "Report", "build", "evaluate"]
