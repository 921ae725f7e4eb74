"""The second reading, without which no printed figure is called sure."""

from contextlib import closing
from typing import Literal

import numpy as np
from PIL import Image, ImageOps

from model.photo import Pixels
from model.study.boxes import cut_out
from model.study.chat import Chat
from model.study.figures import substance
from model.study.reading import Line

Doubt = Literal["way_up", "not_whole", "unclear", "unmeasured"]

ASK = "What does the text say? Give a very brief answer."
# In a line's own heights: how far past each end the second reading looks, and the paper must go on.
MARGIN, END = 0.4, 0.25
OTHER_SURFACE = 45


def plain_doubt(line: Line) -> Doubt | None:
    """What the first reading itself shows."""
    if not line.upright:
        return "way_up"
    if line.cut:
        return "not_whole"
    return None if line.clear else "unclear"


def closer_doubt(line: Line, picture: Pixels, chat: Chat) -> Doubt | None:
    if _runs_out_of_sight(line, picture):
        return "not_whole"
    first = substance(line.text)
    return "unclear" if first and first != substance(second_reading(line, picture, chat)) else None


def second_reading(line: Line, picture: Pixels, chat: Chat) -> str:
    """The vision-language model reads the line close up, knowing nothing of the first reading."""
    strip = Image.fromarray(cut_out(picture, line.box, MARGIN))
    paper = tuple(_paper(np.asarray(strip)).astype(int).tolist())
    # The model squeezes any picture square, and reads tall letters better than tiny ones.
    stretched = strip.resize((480, int(np.clip(480 * strip.height / strip.width, 64, 240))))
    card = ImageOps.expand(stretched, (16, (512 - stretched.height) // 2), paper)
    with closing(chat.reply(card, ASK, most_tokens=len(line.text) + 8)) as pieces:
        return "".join(pieces)


def _runs_out_of_sight(line: Line, picture: Pixels) -> bool:
    """Round a bottle or under a finger, "150 mg" is "50 mg" with another surface right beside it."""
    strip = cut_out(picture, line.box, END)
    width = max(1, round(END * line.height))
    near = max(width + 1, round(2 * line.height))
    return any(
        np.abs(_paper(side[:, :width]) - _paper(side[:, width:near])).max() > OTHER_SURFACE
        for side in (strip, strip[:, ::-1])
    )


def _paper(strip: Pixels) -> np.ndarray:
    return np.asarray(np.median(strip, axis=(0, 1)))
