"""Reads printed text with rapidocr's two networks, whichever way up it lies."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.resources import files

import numpy as np
from onnxruntime import InferenceSession, SessionOptions
from PIL import Image
from rapidocr import RapidOCR
from rapidocr.ch_ppocr_rec import TextRecInput

from model.photo import Pixels
from model.steps import step
from model.study.boxes import cut_out, find_boxes
from model.study.layout import in_reading_order
from model.study.reading import Corners, Edge, Line, Reading, as_tuples, enclosing, size
from model.study.scaling import scaled

MOST_LINES = 250
VOTERS = 4
WAY_UP_KNOWN = 2.0
"""In votes, where one is a reading that is e times as doubtful the other way up."""
TURNS_INTO_TEXT = re.compile(r"[\W\d_BDEHILMNOSWXZbdhlnopqsuxz]")
"""Characters that look like some character upside down too."""


class Reader:
    def __init__(self, threads: int) -> None:
        models = files("rapidocr") / "models"
        engine = RapidOCR(
            params={
                "Global.log_level": "error",
                "Det.limit_side_len": 32,  # We choose the size.
                # One line at a time, unpadded, is faster on a CPU, and no line affects another.
                "Rec.rec_batch_num": 1,
                "Rec.rec_img_shape": [3, 48, 48],
            }
        )
        engine.cfg._set_flag("allow_objects", True)
        for name in ("Det", "Rec"):
            options = SessionOptions()
            options.intra_op_num_threads = threads
            # Threads that spin while they wait take the cores from the other networks.
            options.add_session_config_entry("session.force_spinning_stop", "1")
            options.enable_cpu_mem_arena = name == "Rec"  # The detector's would keep its largest size.
            path = models / f"PP-OCRv6_{name.lower()}_small.onnx"
            engine.cfg[name].session = InferenceSession(str(path), options)
        self.detector, self.recogniser = engine._load_det_model(), engine._load_rec_model()
        self.detector.mean = self.detector.std = np.float32(0.5)  # Its own 0.5s make each pixel a float64.

    def read(self, picture: Image.Image) -> Reading:
        pixels = np.frombuffer(picture.tobytes("raw", "BGR"), np.uint8).reshape(*picture.size[::-1], 3)
        found = find_boxes(pixels, self._detect, partial(self._reads, pixels))
        boxes = sorted(map(_lengthwise, found), key=lambda box: -math.prod(size(box)))
        if not boxes:
            return Reading()
        angle = _main_axis(boxes)
        along = [turned for box in boxes[:MOST_LINES] if (turned := _towards(box, angle)) is not None]
        across = [box for box in boxes[:MOST_LINES] if _towards(box, angle) is None]

        votes = 0.0
        pairs: list[tuple[Line, Line]] = []
        while len(pairs) < min(VOTERS, len(along)) and abs(votes) < 2 * WAY_UP_KNOWN:
            pairs.append(self._both_ways(pixels, along[len(pairs)]))
            votes += _vote(*pairs[-1])
        flip = votes < -WAY_UP_KNOWN / 4
        lines = [pair[flip] for pair in pairs]
        lines += [self._line(pixels, np.roll(box, 2 * flip, 0)) for box in along[len(pairs) :]]
        lines = [replace(line, upright=abs(votes) >= WAY_UP_KNOWN) for line in lines]
        for box in across:
            pair = self._both_ways(pixels, box)
            lines.append(replace(pair[_vote(*pair) < 0], upright=abs(_vote(*pair)) >= WAY_UP_KNOWN))

        angle += math.pi * flip
        turns = round(angle / (math.pi / 2)) % 4 if abs(votes) >= WAY_UP_KNOWN else 0
        lines = in_reading_order([line for line in lines if _is_text(line)], angle)
        return Reading(tuple(lines), turns, len(boxes) > MOST_LINES)

    def _detect(self, pixels: Pixels) -> Sequence[Corners]:
        step()
        boxes = self.detector(pixels).boxes
        return [] if boxes is None else list(boxes)

    def _reads(self, pixels: Pixels, box: Corners) -> bool:
        line = self._line(pixels, _lengthwise(box))
        return line.score > 0.9 and len(line.text) > 1

    def _both_ways(self, pixels: Pixels, box: Corners) -> tuple[Line, Line]:
        return self._line(pixels, box), self._line(pixels, np.roll(box, 2, 0))

    def _line(self, pixels: Pixels, box: Corners) -> Line:
        step()
        strip = cut_out(pixels, box)
        found = self.recogniser(TextRecInput(scaled(strip, 48 / len(strip)), return_word_box=True))
        text, chances = found.txts[0], found.word_results[0].confs
        weakest = min(
            (chance for sign, chance in zip(text, chances, strict=False) if sign.isalnum()), default=0
        )
        return Line(_plain(text), float(found.scores[0]), weakest, as_tuples(box), _edges(box, pixels))


def _lengthwise(box: Corners) -> Corners:
    length, height = size(box)
    return box if length >= height else np.roll(box, 1, 0)


def _direction(box: Corners) -> float:
    x, y = box[1] - box[0]
    return math.atan2(y, x)


def _main_axis(boxes: Sequence[Corners]) -> float:
    """Between -90 and 90 degrees. A box that is nearly square, as one character is, has no say."""
    weights = np.array([max(length - 1.5 * height, 0) for length, height in map(size, boxes)])
    doubled = np.exp(2j * np.array([_direction(box) for box in boxes]))
    # The axis that most of the text shares, since an average of two would suit neither.
    near = abs(np.angle(doubled[:, None] / doubled)) < math.radians(40)
    return float(np.angle((weights * doubled)[near[(near @ weights).argmax()]].sum())) / 2


def _towards(box: Corners, angle: float) -> Corners | None:
    """The box with its corners in order for text that runs at this angle, unless it lies across."""
    turned = max(
        (np.roll(box, step, 0) for step in range(4)), key=lambda box: math.cos(_direction(box) - angle)
    )
    length, height = size(turned)
    if height >= 2 * length:
        return None
    # The box round one character lies at any angle, and a tilted 7 reads as 1.
    return turned if length > 1.5 * height else enclosing(turned, angle)


def _vote(one: Line, other: Line) -> float:
    """How much better the first of a line's two ways up reads."""
    better = max(one, other, key=lambda line: line.score)
    if len(TURNS_INTO_TEXT.sub("", better.text)) < 2 and sum(map(str.isalpha, better.text)) < 4:
        # Little more than digits, which can read well either way.
        return float(np.clip(10 * (one.score - other.score), -1, 1)) * (better.score > 0.9)
    return math.log((1.01 - other.score) / (1.01 - one.score))


def _edges(box: Corners, pixels: Pixels) -> tuple[Edge, ...]:
    """A box stands a little clear of its text, so one that reaches an edge leaves no room for more."""
    (left, top), (right, bottom) = box.min(0), box.max(0)
    gaps: dict[Edge, float] = {
        "left": left,
        "right": pixels.shape[1] - 1 - right,
        "top": top,
        "bottom": pixels.shape[0] - 1 - bottom,
    }
    ends = ("left", "right") if abs(math.cos(_direction(box))) > 0.7 else ("top", "bottom")
    return tuple(edge for edge, gap in gaps.items() if gap <= max(2, size(box)[1] * 0.25 * (edge in ends)))


def _plain(text: str) -> str:
    """The reader knows Chinese too, and at times takes its wide forms of Latin signs."""
    narrow = (unicodedata.normalize("NFKC", s) if unicodedata.east_asian_width(s) == "F" else s for s in text)
    return " ".join("".join(narrow).split())


def _is_text(line: Line) -> bool:
    """Any round or square mark passes for a lone character."""
    signs = [sign for sign in line.text if sign.isalnum()]
    return len(signs) > 1 or (bool(signs) and signs[0].isascii() and line.score > 0.9)
