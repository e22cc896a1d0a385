"""Measuring trackers: the benchmarks' protocols, their result files, and speed."""

from polartrack.evaluation.experiment import evaluate, score
from polartrack.evaluation.report import Report
from polartrack.evaluation.statistics import Interval, bootstrap_interval
from polartrack.evaluation.submission import write_submission

__all__ = ["Interval", "Report", "bootstrap_interval", "evaluate", "score", "write_submission"]
