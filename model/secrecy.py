"""Keeps what people sent out of logs and core dumps."""

import resource
import traceback

from model.problem import Problem, advice_for


def forbid_core_dumps() -> None:
    """For this process and those that it starts."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def for_the_log(error: BaseException) -> str:
    """Its kind and place. Its own message can quote a question, or text from a photo."""
    if advice := error.message if isinstance(error, Problem) else advice_for(error):
        return advice
    return "".join([f"{type(error).__name__}, raised here:\n", *traceback.format_tb(error.__traceback__)])
