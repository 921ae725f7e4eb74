"""Weighs the candidates of the glance and the study against each other, and against saying nothing."""

from dataclasses import dataclass

from model.study.options import Option, Weighed
from model.study.probe import Probe, chance
from model.study.signs import Evidence


@dataclass(frozen=True)
class Selector:
    silence: Probe
    worth: Probe
    right: Probe
    sure_from: float | None = None

    def weigh(self, evidence: Evidence) -> Weighed:
        options = [
            Option(
                answer, *(chance(probe.odds(evidence.question | signs)) for probe in (self.right, self.worth))
            )
            for answer, signs in evidence.answers.items()
        ]
        options.sort(key=lambda option: -option.worth)
        return Weighed(tuple(options), chance(self.silence.odds(evidence.question)), self.sure_from)
