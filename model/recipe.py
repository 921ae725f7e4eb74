"""The networks that can be trained, and the choices that an admin can make for a run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    epochs: int = 15
    batch_size: int = 128
    learning_rate: float = 1e-3
    seed: int = 0


ANSWERERS = {
    "lstm": Recipe(),
    "bow": Recipe(),
    "language": Recipe(epochs=8),
    "attention": Recipe(epochs=16, learning_rate=1.5e-3),
}
MATCHERS = {
    "choice": Recipe(10, 512, 3e-3),
    "qa-retrieval": Recipe(2, 512, 1e-4),
    "image-retrieval": Recipe(3, 512, 2e-4),
    "jeopardy": Recipe(8, 512, 1e-3),
}
RECIPES = ANSWERERS | MATCHERS

TRANSFER = Recipe(8, 512, 3e-3)
FINE_TUNING = Recipe(epochs=10, batch_size=32, learning_rate=3e-4)
