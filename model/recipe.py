"""The choices that an admin can make for a training run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    epochs: int = 15
    batch_size: int = 128
    learning_rate: float = 1e-3
    seed: int = 0
