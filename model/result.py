"""What a question comes to, in the shape that the API and `seesay ask --json` give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Verdict = Literal["sure", "unsure", "cannot_tell"]
State = Literal["queued", "running", "done", "failed"]
Json = dict[str, Any]


@dataclass(frozen=True)
class Result:
    state: State
    answer: str | None = None
    confidence: float | None = None
    verdict: Verdict | None = None
    spoken: str | None = None
    source: str | None = None
    candidates: Sequence[tuple[str, float]] = ()
    """Answers and their probabilities, best first."""
    paragraphs: Sequence[str] = ()
    """A long reading, to move through."""
    summary: str | None = None
    """What may be announced in place of `spoken`, where the paragraphs are shown."""

    def as_json(self, top: int) -> Json:
        candidates = [{"answer": answer, "probability": chance} for answer, chance in self.candidates[:top]]
        return vars(self) | {"candidates": candidates}


def failure(spoken: str) -> Result:
    return Result("failed", verdict="cannot_tell", spoken=spoken)
