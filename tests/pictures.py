"""Test photos, made in code."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageDraw

import model.photo  # noqa: F401  Teaches Pillow to write HEIC.

CORNERS = [(200, 40, 40), (40, 160, 60), (40, 60, 200), (230, 220, 60)]

LETTER = """Dear Ms Reader,

Your library books are due back at the end of this
month, and you can renew them by telephone.

We have also put aside the talking book that you
asked for, and will keep it until the spring.

Yours sincerely, the library""".splitlines()


def quarters(size=(640, 480)):
    """A different colour in each quarter, so that any turn or flip shows."""
    return Image.fromarray(np.array(CORNERS, np.uint8).reshape(2, 2, 3)).resize(
        size, Image.Resampling.NEAREST
    )


def corners(pixels):
    return np.array([pixels[y, x] for y in (56, 168) for x in (56, 168)], int)


def scene(colour="red", seed=0, size=(320, 240)):
    """A coloured ball on a speckled floor."""
    random = np.random.default_rng(seed)
    floor = Image.fromarray(random.integers(110, 190, (24, 32), np.uint8)).resize(size).convert("RGB")
    centre = random.uniform(0.4, 0.6, 2) * size
    ImageDraw.Draw(floor).circle(tuple(centre), min(size) * 0.38, fill=colour)
    return floor


def saved(image, form="JPEG", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def display_p3_profile():
    """A version 2 ICC profile of Display P3's primaries, with a gamma of 2.2."""

    def xyz(*values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(value * 65536) for value in values))

    white = xyz(0.9642, 1, 0.8249)
    curve = b"curv\0\0\0\0" + struct.pack(">IH2x", 1, round(2.2 * 256))
    tags = {
        b"wtpt": white,
        b"rXYZ": xyz(0.5151, 0.2412, -0.0011),
        b"gXYZ": xyz(0.2920, 0.6922, 0.0419),
        b"bXYZ": xyz(0.1571, 0.0666, 0.7841),
    } | dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), curve)
    table, body = struct.pack(">I", len(tags)), b""
    for name, tag in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(body), len(tag))
        body += tag
    header = struct.pack(
        ">I4xI12s12x4s28x12s48x", 128 + len(table + body), 0x02100000, b"mntrRGB XYZ ", b"acsp", white[8:]
    )
    return header + table + body


def claiming_size(form, width, height):
    """A small file whose header claims another size."""
    data = bytearray(saved(quarters((16, 16)), form))
    if form == "JPEG":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, height, width)
    else:
        struct.pack_into(">II", data, 16, width, height)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    return bytes(data)


def two_cloths(left, right):
    photo = Image.new("RGB", (800, 600), (235, 235, 235))
    for start, colour in ((100, left), (430, right)):
        ImageDraw.Draw(photo).rounded_rectangle((start, 100, start + 270, 500), 40, colour)
    return photo
