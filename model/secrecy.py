"""Keeps what people sent out of logs, core dumps and libraries' caches."""

import resource
import traceback
from typing import Any

from model.problem import Problem, advice_for


def forbid_core_dumps() -> None:
    """For this process and those that it starts."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def forgetful(tokenizer: Any) -> Any:
    """Most of the tokenizers library's models remember each word that they have split."""
    if hasattr(tokenizer.model, "_resize_cache"):
        tokenizer.model._resize_cache(0)
    return tokenizer


def for_the_log(error: BaseException) -> str:
    """Its kind and place. Its own message can quote a question, or text from a photo."""
    if advice := error.message if isinstance(error, Problem) else advice_for(error):
        return advice
    return "".join([f"{type(error).__name__}, raised here:\n", *traceback.format_tb(error.__traceback__)])
