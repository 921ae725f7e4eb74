"""A question about a photo, with people's answers."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Example:
    """A question. Its strings are interned, as there are millions and most repeat."""

    id: int | str
    """What the challenge knows it by: VQA's question id, or VizWiz's photo name."""
    photo: str
    question: str
    answers: tuple[str, ...] = ()
    """Normalised. Empty in a test split."""
    answer_type: str = "other"
    answerable: bool = True
    choices: tuple[str, ...] = ()
    """The official multiple-choice list, as written, where there is one and it was asked for."""
