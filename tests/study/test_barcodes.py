import json

import numpy as np
import pytest
import zxingcpp
from click.testing import CliRunner
from PIL import Image, ImageFilter, ImageOps
from zxingcpp import BarcodeFormat

from benchmarks import barcodes as benchmark
from model.study import barcodes
from model.study.barcodes import Barcode, Patch, find_barcodes

BOOK = Barcode("EAN-13", "9780306406157")
PENS = Barcode("EAN-13", "4006381333931")


def drawn(text=BOOK.text, kind=BarcodeFormat.EAN13, scale=3):
    code = zxingcpp.create_barcode(text, kind).to_image(scale=scale)
    return ImageOps.expand(Image.fromarray(np.array(code) // 4 * 3 + 30), 4 * scale, 219)


def photo(label, size=(800, 600), angle=0):
    label = label.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=120)
    frame = Image.new("L", size, 120)
    frame.paste(label, ((size[0] - label.width) // 3, (size[1] - label.height) // 3))
    return frame.convert("RGB")


def texts(picture):
    return sorted(code.text for code in find_barcodes(picture.convert("RGB")))


@pytest.mark.parametrize(
    ("kind", "printed", "read"),
    [
        (BarcodeFormat.UPCA, "036000291452", "0036000291452"),
        (BarcodeFormat.UPCE, "01234565", "0012345000065"),
        (BarcodeFormat.EAN8, "96385074", None),
        (BarcodeFormat.ITF, "15400141288763", None),
        (BarcodeFormat.DataBar, "0001234567890", "(01)00012345678905"),
        (BarcodeFormat.Code39, "SN-4471", None),
        (BarcodeFormat.Code93, "SN-4471", None),
        (BarcodeFormat.Codabar, "A31117013206375B", None),
        (BarcodeFormat.Code128, "Parcel 7 of 9, by the back door", None),
        (BarcodeFormat.QRCode, "Crème brûlée 東京 🍮", None),
        (BarcodeFormat.DataMatrix, "Lot 2291", None),
        (BarcodeFormat.Aztec, "Coach C, seat 41", None),
        (BarcodeFormat.PDF417, "Gate 12", None),
    ],
    ids=str,
)
def test_reads_each_format(kind, printed, read):
    assert texts(photo(drawn(printed, kind), (1400, 600))) == [read or printed]


@pytest.mark.parametrize("angle", [0, 30, 45, 90, 125, 180, 320])
def test_reads_at_any_angle(angle):
    assert find_barcodes(photo(drawn(), angle=angle)) == [BOOK]


def test_reads_through_blur():
    assert find_barcodes(photo(drawn()).filter(ImageFilter.GaussianBlur(1.5))) == [BOOK]


def test_reads_through_noise():
    noisy = np.asarray(photo(drawn())) + np.random.default_rng(0).normal(0, 30, (600, 800, 1))
    assert texts(Image.fromarray(noisy.clip(0, 255).astype(np.uint8))) == [BOOK.text]


def test_reads_round_a_can():
    flat = np.asarray(drawn(scale=4))
    round_the_can = np.arcsin(np.linspace(-1, 1, flat.shape[1]) * np.sin(1))
    columns = np.rint((round_the_can + 1) / 2 * (flat.shape[1] - 1)).astype(int)
    assert texts(photo(Image.fromarray(flat[:, columns]))) == [BOOK.text]


def test_reads_a_tiny_picture():
    assert texts(drawn().resize((170, 100), Image.Resampling.LANCZOS)) == [BOOK.text]


@pytest.mark.parametrize(("scale", "angle"), [(2, 0), (3, 40), (24, 10)])
def test_reads_small_and_large_codes_in_twelve_megapixels(scale, angle):
    assert texts(photo(drawn(scale=scale), (4032, 3024), angle)) == [BOOK.text]


def test_reads_a_small_qr_code_in_twelve_megapixels():
    assert texts(photo(drawn("Aisle 4", BarcodeFormat.QRCode), (4032, 3024))) == ["Aisle 4"]


@pytest.mark.parametrize("place", [(400, 0), (0, 170)], ids=["beside", "below"])
def test_reads_neighbours_and_names_each_code_once(place):
    labels = Image.new("L", (800, 600), 219)
    labels.paste(drawn(), (0, 0))
    labels.paste(drawn(PENS.text), place)
    labels.paste(drawn(), (400, 400))
    labels.paste(drawn("Aisle 4", BarcodeFormat.QRCode), (50, 420))
    assert texts(labels) == [PENS.text, BOOK.text, "Aisle 4"]


def test_reads_a_close_stack_of_serial_numbers():
    serials = ["SN44710000", "SN44710001", "SN44710002"]
    label = Image.new("L", (500, 170), 219)
    for row, serial in enumerate(serials):
        label.paste(drawn(serial, BarcodeFormat.Code128).resize((480, 40)), (0, 15 + 50 * row))
    assert texts(photo(label)) == serials


def test_reads_a_code_framed_with_no_margin():
    code = zxingcpp.create_barcode(BOOK.text, BarcodeFormat.EAN13).to_image(scale=2, add_quiet_zones=False)
    assert texts(Image.fromarray(np.array(code))) == [BOOK.text]


@pytest.mark.parametrize(
    ("kind", "text"), [(BarcodeFormat.EAN13, BOOK.text), (BarcodeFormat.ITF, "15400141288763")], ids=str
)
def test_part_of_a_code_is_not_read_as_a_shorter_one(kind, text):
    label = drawn(text, kind)
    for width in range(label.width // 2, label.width * 3 // 4, 4):
        part = label.crop((0, 0, width, label.height))
        assert texts(part) == texts(ImageOps.expand(part, 40, 219)) == []


@pytest.mark.parametrize(
    ("books", "pens", "believed"), [(3, 0, []), (4, 0, [BOOK]), (8, 4, []), (12, 4, [BOOK])]
)
def test_readings_of_one_spot_must_agree(monkeypatch, books, pens, believed):
    spot = Patch(400, 300, 285, 150, 0)
    monkeypatch.setattr(barcodes, "_readings", lambda *_: [{BOOK: spot}] * books + [{PENS: spot}] * pens)
    assert find_barcodes(photo(drawn())) == believed


@pytest.mark.parametrize("size", [(1, 1), (100, 100), (4096, 100), (3, 4096), (800, 600)], ids=str)
def test_finds_nothing_in_blanks_noise_or_stripes(size):
    noise = Image.fromarray(np.random.default_rng(0).integers(256, size=size[::-1], dtype=np.uint8))
    stripes = noise.crop((0, 0, size[0] // 3 + 1, 1)).resize(size, Image.Resampling.NEAREST)
    assert texts(Image.new("L", size)) == texts(noise) == texts(stripes) == []


def test_benchmark_counts_right_wrong_and_missed(tmp_path):
    pictures = {"right.png": drawn(), "wrong.png": drawn(PENS.text), "blank.png": Image.new("L", (100, 100))}
    for name, picture in pictures.items():
        picture.save(tmp_path / name)
    (tmp_path / "expected.json").write_text(json.dumps(dict.fromkeys(pictures, BOOK.text)))
    assert CliRunner().invoke(benchmark.main, [str(tmp_path)]).output.count("1 right, 1 wrong, 1 missed") == 2
