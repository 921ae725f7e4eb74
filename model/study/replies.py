"""The parts that every reply of the study is made from."""

from collections.abc import Sequence

from model import sentences
from model.result import Result, Verdict
from model.study.checking import Doubt
from model.study.reading import Line
from model.study.scene import Scene

# The chances that a rule is right, as (right + 1) / (given + 2) in docs/benchmarks.md.
SCANNED = 0.97
READ_TWICE = 0.98


def reply(verdict: Verdict, answer: str | None, confidence: float | None, *spoken: str) -> Result:
    return Result("done", answer, confidence, verdict, " ".join(dict.fromkeys(filter(None, spoken))), "study")


def cannot_tell(*reasons: str, answer: str | None = None, confidence: float | None = None) -> Result:
    return reply("cannot_tell", answer, confidence, sentences.cannot_tell(reasons[0]), *reasons[1:])


def joined(results: Sequence[Result], more: bool) -> Result:
    """One reply to several questions. `answer` is that of the first to have been answered."""
    results = list({result.spoken: result for result in results}.values())
    rest = sentences.ASK_THE_REST if more else ""
    main = next((result for result in results if result.verdict != "cannot_tell"), results[0])
    verdicts = {result.verdict for result in results}
    if len(results) == 1 or verdicts == {"cannot_tell"}:
        others = [(result.spoken or "").removeprefix(sentences.cannot_tell("")) for result in results[1:]]
        return _followed(main, *others, rest) if others or rest else main
    parts = [
        f"{ordinal} {result.spoken}" for ordinal, result in zip(sentences.ORDINALS, results, strict=False)
    ]
    if verdicts == {"sure"}:
        return reply("sure", main.answer, main.confidence, *parts, rest)
    return reply("unsure", main.answer, main.confidence, sentences.NOT_SURE_OF_ALL, *parts, rest)


def _followed(result: Result, *more: str) -> Result:
    return reply(
        result.verdict or "cannot_tell", result.answer, result.confidence, result.spoken or "", *more
    )


def retake(scene: Scene, otherwise: str = "") -> str:
    return scene.notes.advice[0].message if scene.notes.advice else otherwise


def why(doubt: Doubt, lines: Sequence[Line], scene: Scene) -> str:
    """The doubt about some lines, with the correction that is likeliest to settle it."""
    if doubt == "not_whole" and (edges := [edge for line in lines for edge in line.cut]):
        return sentences.RUNS_OFF[edges[0]]
    return retake(scene, sentences.DOUBTS[doubt]) if doubt == "unclear" else sentences.DOUBTS[doubt]
