"""What a question comes to, in the shape that the API and `seesay ask --json` give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    options: Sequence[tuple[str, float]] = ()
    """The person's own options, best first, each with its chance if one of them is right."""
    looked: str | None = None
    """Where the glance looked, if it attends."""
    place: int | None = None
    """In the line, while it waits behind others."""

    def as_json(self, top: int) -> Json:
        return vars(self) | {"candidates": _listed(self.candidates[:top]), "options": _listed(self.options)}

    def after(self, glanced: "Result") -> "Result":
        """With what stays the glance's, whoever answers."""
        return replace(self, candidates=glanced.candidates, looked=glanced.looked)


def _listed(chances: Sequence[tuple[str, float]]) -> list[Json]:
    return [{"answer": answer, "probability": chance} for answer, chance in chances]


def failure(spoken: str) -> Result:
    return Result("failed", verdict="cannot_tell", spoken=spoken)
