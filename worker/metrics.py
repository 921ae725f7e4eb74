"""Counts and times. They are added up in Redis, so that any web host can report for every process."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

COUNTS = "seesay:metrics"
"""A hash whose fields are a metric's name and its labels, parted by spaces."""
BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


def observe(redis: Any, seconds: Mapping[str, float], *counted: str) -> None:
    """`seconds` is by stage. Labels are our own words, and never anything that was sent."""
    with redis.pipeline(transaction=False) as together:
        for stage, taken in seconds.items():
            together.hincrby(COUNTS, f"bucket {stage} {bisect_left(BOUNDS, taken)}")
            together.hincrbyfloat(COUNTS, f"sum {stage}", max(taken, 0))
        for field in counted:
            together.hincrby(COUNTS, field)
        together.execute(raise_on_error=False)
