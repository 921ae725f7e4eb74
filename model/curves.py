"""Learning curves as a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

MEASURES = {"loss": "Cross-entropy", "accuracy": "Best answer or document ranked first (%)"}


def draw_curves(curves: Sequence[Mapping[str, float]], path: Path) -> None:
    figure = Figure((9, 3.6), layout="constrained")
    for axes, (measure, title) in zip(figure.subplots(1, 2), MEASURES.items(), strict=True):
        for part, style in (("training", "o-"), ("held_out", "s--")):
            values = [point[f"{part}_{measure}"] for point in curves]
            axes.plot(range(1, len(curves) + 1), values, style, label=part.replace("_", " "))
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend()
    figure.savefig(path, metadata={"Software": None})
