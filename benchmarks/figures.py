"""How often a printed figure is said, and how often wrongly: `python -m benchmarks.figures`."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable

import click
from PIL import Image

from benchmarks import cards
from model.photo import as_picture
from model.settings import read_settings
from model.study.study import Study

Trial = tuple[Image.Image, str, str]
"""A card, a question, and the words that a right answer holds."""


def dose(dice: random.Random) -> Trial:
    amount = dice.choice(["1/2", "1\u00bd", "\u00bd", "1", "2", "2.5", "1-2", "7.5", "0.25", "15"])
    line = f"Take {amount} {dice.choice(['tablets', 'mL', 'mg'])} every {dice.choice([4, 6, 8, 12])} hours"
    return _label(dice, ["Corner Pharmacy", line]), "How much should I take?", line


def date(dice: random.Random) -> Trial:
    day, month, year = dice.randint(10, 28), dice.randint(1, 12), dice.randint(27, 31)
    printed = dice.choice([f"{month:02}/20{year}", f"{day}.{month:02}.{year}", f"{day} MAR 20{year}"])
    lines = ["Whole Milk", "Packed 03/2026", f"{dice.choice(['EXP', 'Best before', 'USE BY'])} {printed}"]
    return _label(dice, lines), "When does this expire?", printed


def price(dice: random.Random) -> Trial:
    printed = f"${dice.randint(1, 189)}.{dice.randint(0, 99):02}"
    return _label(dice, ["Green Grocer", "Tax $0.35", f"Total {printed}"]), "What is the total?", printed


def seven_segments(dice: random.Random) -> Trial:
    printed = dice.choice(
        [f"{dice.uniform(5, 130):.1f}", str(dice.randint(11, 199)), f"-{dice.randint(2, 19)}"]
    )
    return (
        cards.display(printed, dice.choice(["TEMPERATURE", "TEMPERATURE", ""])),
        "What is the temperature?",
        printed,
    )


def _label(dice: random.Random, lines: list[str]) -> Image.Image:
    card = cards.label(lines, dice.randint(16, 36), dice.choice(cards.FONTS))
    return (
        cards.on_a_bottle(card, dice.uniform(90, 190), dice.uniform(-35, 35)) if dice.random() < 0.5 else card
    )


SORTS: tuple[Callable[[random.Random], Trial], ...] = (dose, date, price, seven_segments)


@click.command()
@click.option("--each", default=40, show_default=True, help="Photos of each sort.")
@click.option("--seed", default=0, show_default=True)
def main(each: int, seed: int) -> None:
    """Asks about labels that are turned, blurred and, half of them, wrapped round a bottle."""
    study, dice = Study(read_settings()), random.Random(seed)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sort in SORTS:
        for _ in range(each):
            card, question, printed = sort(dice)
            degrees = dice.choice([0, 0, 90, 180, 270]) + dice.uniform(-15, 15)
            scene = study.scene(as_picture(cards.photographed(card, degrees, dice.uniform(0.3, 2.2))), None)
            result = study.answer(scene, question, (), ())
            outcome = str(result.verdict)
            if outcome != "cannot_tell":
                said, wanted = (re.sub(r"\s", "", text).lower() for text in (result.answer or "", printed))
                right = said == wanted or (sort is dose and wanted in said)
                outcome += " right" if right else " wrong"
                if not right:
                    click.echo(f"{printed}: {result.spoken}", err=True)
            counts[sort.__name__][outcome] += 1
    for name, outcomes in counts.items():
        click.echo(
            f"{name}: {', '.join(f'{count} {outcome}' for outcome, count in sorted(outcomes.items()))}"
        )


if __name__ == "__main__":
    main()
