import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from app import ROOT
from benchmarks.cards import display, font, label, photographed
from model.photo import decode, picture_from
from model.study.scaling import scaled
from tests.pictures import saved, scene

LINES = ["Tomato Soup", "Heat gently for 3 minutes", "Do not boil"]


@pytest.fixture
def read(study):
    return lambda image: [line.text for line in study.reader.read(image).legible]


@pytest.mark.parametrize(("degrees", "turns"), [(0, 0), (90, 3), (180, 2), (270, 1), (30, 0), (200, 2)])
def test_text_is_read_in_order_whichever_way_it_lies(study, degrees, turns):
    reading = study.reader.read(photographed(label(LINES), degrees))
    assert [line.text for line in reading.lines] == LINES
    assert reading.quarter_turns == turns
    assert all(line.clear for line in reading.lines)


def test_columns_are_read_down_and_tables_across(read):
    page = Image.new("RGB", (900, 520), "white")
    draw = ImageDraw.Draw(page)
    heading = "The harbour reopens after the winter storms"
    draw.text((60, 40), heading, "black", font(34))
    columns = [
        [f"{side} column has its {nth} line" for nth in ("first", "second")] for side in ("Left", "Right")
    ]
    closing = "A closing line that runs across both of the columns"
    draw.text((60, 240), closing, "black", font(26))
    table = [("Calories", "120"), ("Protein", "2.5 g")]
    for side in (0, 1):
        for row in (0, 1):
            draw.text((60 + 420 * side, 140 + 34 * row), columns[side][row], "black", font(22))
            draw.text((60 + 620 * side, 340 + 40 * row), table[row][side], "black", font(26))
    assert read(page) == [heading, *columns[0], *columns[1], closing, "Calories 120", "Protein 2.5 g"]


def test_small_print_on_a_large_photo_is_read(read):
    photo = Image.new("RGB", (4032, 3024), (225, 220, 210))
    ImageDraw.Draw(photo).text((500, 400), "COUGH SYRUP", "black", font(260))
    ImageDraw.Draw(photo).text((900, 2200), "Lot 4471B expires 09/2028", "black", font(16))
    picture = picture_from(decode(saved(photo, quality=90), with_picture=True).picture)
    assert read(picture) == ["COUGH SYRUP", "Lot 4471B expires 09/2028"]


@pytest.mark.parametrize("size", [10, 14, 15, 16, 18])
def test_one_line_of_small_print_alone_is_read(read, size):
    photo = Image.new("RGB", (4032, 3024), (218, 218, 218))
    ImageDraw.Draw(photo).text((1000, 2000), "Batch 4471B keep refrigerated", "black", font(size))
    assert read(photo) == ["Batch 4471B keep refrigerated"]


def test_a_display_keeps_its_sign_and_point(read):
    assert read(photographed(display("-17.5", "FREEZER"))) == ["FREEZER", "-17.5"]


def test_digits_alone_do_not_tell_the_way_up(study):
    (line,) = study.reader.read(photographed(label(["68"], 100), 180)).lines
    assert (line.text, line.upright) == ("89", False)


@pytest.mark.parametrize("size", [(1, 1), (3, 4000), (5000, 2), (640, 480)])
def test_a_photo_with_no_text_reads_as_none(read, size):
    assert read(scene().resize(size)) == []


def test_the_runtimes_keep_no_record_for_anyone(tmp_path):
    """onnxruntime's telemetry, or OpenVINO's, would start by writing an id for this machine."""
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))
    }
    code = "from model.study.reader import Reader; Reader(1); import openvino.tools.ovc.telemetry_utils as t"
    command = [sys.executable, "-c", f"{code}; assert t.tm.__name__.endswith('stub')"]
    subprocess.run(command, env=variables | {"HOME": str(tmp_path)}, cwd=ROOT, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("shape", [(3024, 4032), (1501, 2003, 3), (1, 2_000_000)])
def test_shrinking_by_halves_gives_what_one_step_gives(shape):
    ramp = np.broadcast_to(np.linspace(0, 255, shape[1]).reshape(-1, *[1] * (len(shape) - 2)), shape).astype(
        np.uint8
    )
    found = scaled(ramp, 0.11)
    assert found.shape[:2] == tuple(max(1, round(side * 0.11)) for side in shape[:2])
    assert cv2.absdiff(found, cv2.resize(ramp, found.shape[1::-1], interpolation=cv2.INTER_AREA)).max() <= 2


@pytest.mark.parametrize(("count", "size", "degrees"), [(20, 24, 0), (6, 16, 2), (6, 20, 90), (12, 22, 5)])
def test_a_paragraph_of_small_print_is_not_taken_for_one_large_word(read, count, size, degrees):
    lines = [f"Line {number} of the notice says to keep the box dry" for number in range(count)]
    assert read(photographed(label(lines, size), degrees, size=(4032, 3024))) == lines
