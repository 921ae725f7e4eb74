"""What the study finds in a photo before any question."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from model.result import Json
from model.study.barcodes import Barcode
from model.study.reading import Reading


@dataclass(frozen=True)
class Advice:
    fault: str
    message: str


@dataclass(frozen=True)
class Notes:
    reading: Reading
    barcodes: tuple[Barcode, ...]
    advice: tuple[Advice, ...] = ()
    """The one to act on comes first."""
    blur: float = 0
    """The log odds that a person would call it blurred."""
    blank: bool = False
    """It shows nothing, so any answer would be invented."""

    def described(self) -> Json:
        return {
            "advice": [vars(advice) for advice in self.advice],
            "text": [line.text for line in self.reading.legible],
            "barcodes": [vars(barcode) for barcode in self.barcodes],
        }

    def to_json(self) -> bytes:
        return _JSON.dump_json(self)

    @staticmethod
    def from_json(stored: bytes) -> "Notes":
        return _JSON.validate_json(stored)


_JSON = TypeAdapter(Notes)
