"""The Python interface."""

from reportlib.api.building import build
from reportlib.api.evaluating import evaluate
from reportlib.api.results import Evaluation, Report

__all__ = ["Evaluation", "Report", "build", "evaluate"]
