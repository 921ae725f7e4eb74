import io
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from model.colour import SRGB, to_srgb
from model.limits import UPLOAD_BYTES
from model.photo import decode, picture_from
from model.sentences import Refusal
from tests.pictures import CORNERS, claiming_size, corners, display_p3_profile, quarters, saved, scene

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF", "TIFF", "BMP"]
VIDEO = (
    b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + struct.pack(">I4s", 8 + 5120, b"mdat") + bytes(range(256)) * 20
)

# How a camera stores an upright picture under each EXIF orientation, from the standard's table.
STORED = {
    1: lambda rows: rows,
    2: lambda rows: rows[:, ::-1],
    3: lambda rows: rows[::-1, ::-1],
    4: lambda rows: rows[::-1],
    5: lambda rows: rows.swapaxes(0, 1),
    6: lambda rows: rows[:, ::-1].swapaxes(0, 1),
    7: lambda rows: rows[::-1, ::-1].swapaxes(0, 1),
    8: lambda rows: rows[::-1].swapaxes(0, 1),
}


def assert_quarters(data, size=(640, 480)):
    photo = decode(data)
    assert (photo.width, photo.height) == size
    assert photo.pixels.shape == (224, 224, 3)
    assert abs(corners(photo.pixels) - CORNERS).max() <= 6


def refusal(data):
    with pytest.raises(Refusal) as caught:
        decode(data)
    return caught.value.code


def middle(data):
    return decode(data).pixels[112, 112].tolist()


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_gives_the_same_picture(form):
    assert_quarters(saved(quarters(), form))


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
@pytest.mark.parametrize("orientation", STORED)
def test_each_orientation_comes_upright(form, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = Image.fromarray(STORED[orientation](np.asarray(quarters((128, 96)))))
    assert_quarters(saved(stored, form, exif=exif.tobytes()), (128, 96))


@pytest.mark.parametrize("form", ["MPO", "GIF", "WEBP", "PNG", "HEIF", "AVIF", "TIFF"])
def test_of_several_frames_the_first_is_the_photo(form):
    assert_quarters(saved(quarters(), form, save_all=True, append_images=[scene(size=(640, 480))]))


def test_ultra_hdr_gives_its_base_picture():
    xmp = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:Description hdrgm:Version="1.0"/></x:xmpmeta>'
    gain_map = Image.new("L", (160, 120), 200)
    assert_quarters(saved(quarters(), "MPO", save_all=True, append_images=[gain_map], xmp=xmp))


@pytest.mark.parametrize("form", ["JPEG", "HEIF", "AVIF"])
@pytest.mark.parametrize(
    "trailer",
    [VIDEO, struct.pack(">I4s", 8 + len(VIDEO), b"mpvd") + VIDEO, b"MotionPhoto_Data" + VIDEO + b"SEFT"],
    ids=["bare", "boxed", "samsung"],
)
def test_a_motion_photo_gives_its_still(form, trailer):
    assert_quarters(saved(quarters(), form) + trailer)


@pytest.mark.parametrize("form", ["JPEG", "TIFF"])
def test_cmyk(form):
    assert_quarters(saved(quarters().convert("CMYK"), form))


def test_progressive_jpeg():
    assert_quarters(saved(quarters(), progressive=True))


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF"])
def test_display_p3_becomes_srgb(form):
    # sRGB's pure red, as Display P3 writes it.
    data = saved(
        Image.new("RGB", (64, 64), (234, 51, 35)), form, icc_profile=display_p3_profile(), quality=100
    )
    assert middle(data) == pytest.approx([255, 0, 0], abs=9)


@pytest.mark.parametrize("form", ["HEIF", "AVIF"])
@pytest.mark.parametrize(
    ("primaries", "transfer", "stored", "expected"),
    [
        (12, 13, (187, 105, 62), (200, 100, 50)),
        (9, 16, (124, 124, 124), (169, 169, 169)),  # 81 cd/m², which is 40% of paper white
        (9, 18, (128, 128, 128), (153, 153, 153)),
    ],
    ids=["p3", "pq", "hlg"],
)
def test_a_colour_space_named_by_number_becomes_srgb(form, primaries, transfer, stored, expected):
    data = bytearray(saved(Image.new("RGB", (64, 64), stored), form, quality=100))
    struct.pack_into(">HH", data, data.index(b"colrnclx") + 8, primaries, transfer)
    assert middle(bytes(data)) == pytest.approx(expected, abs=4)


@pytest.mark.parametrize(
    "options",
    [{"icc_profile": b"broken" * 40}, {"exif": b"Exif\0\0II*\0\xff\xff"}, {"exif": b"Exif\0\0junk"}],
)
@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_broken_metadata_is_ignored(form, options):
    assert_quarters(saved(quarters(), form, **options))


def test_a_png_with_an_editors_long_history():
    chunks = PngImagePlugin.PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", "<step/>" * 400_000, zip=True)
    assert_quarters(saved(quarters(), "PNG", pnginfo=chunks))


@pytest.mark.parametrize("form", ["PNG", "TIFF", "HEIF"])
def test_16_bit_grey_keeps_its_tone(form):
    grey = Image.fromarray(np.full((64, 64), 100 * 257, np.uint16))
    assert middle(saved(grey, form)) == pytest.approx([100] * 3, abs=2)


@pytest.mark.parametrize(
    ("image", "form", "options"),
    [
        *((Image.new("RGBA", (64, 64)), form, {}) for form in ("PNG", "WEBP", "AVIF", "HEIF", "TIFF")),
        (Image.new("LA", (64, 64)), "PNG", {}),
        *((Image.new(mode, (64, 64)), "PNG", {"transparency": 0}) for mode in ("1", "L", "P", "I;16")),
        (Image.new("RGB", (64, 64)), "PNG", {"transparency": (0, 0, 0)}),
        (Image.new("P", (64, 64)), "GIF", {"transparency": 0}),
    ],
)
def test_what_is_transparent_lies_on_white(image, form, options):
    assert middle(saved(image, form, **options)) == [255, 255, 255]


def test_200_megapixels():
    assert_quarters(saved(quarters((16320, 12240))), (16320, 12240))


@pytest.mark.parametrize("size", [(1, 1), (20_000, 2), (2, 20_000)])
def test_odd_shapes(size):
    assert middle(saved(Image.new("RGB", size, "blue"), "PNG")) == [0, 0, 255]


@pytest.mark.parametrize(
    "claim",
    [("JPEG", 15_000, 14_700), ("JPEG", 65_000, 65_000), ("PNG", 11_000, 10_001), ("PNG", 2**30, 2**30)],
)
def test_too_many_pixels_are_refused_from_the_header(claim):
    assert refusal(claiming_size(*claim)) == "too_many_pixels"


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("share", [0.02, 0.5, 0.95])
def test_a_cut_off_file_is_refused(form, share):
    data = saved(scene(size=(640, 480)), form)
    assert refusal(data[: int(share * len(data))]) == "damaged_photo"


@pytest.mark.parametrize(
    "data", [b"%PDF-1.7\n" * 9, b"<svg/>", b"%!PS-Adobe-3.0 EPSF-3.0\n", VIDEO, b"\0" * 99]
)
def test_other_files_are_not_photos(data):
    assert refusal(data) == "not_a_photo"


def test_empty_and_oversized_files():
    assert refusal(b"") == "empty_photo"
    assert refusal(saved(quarters()).ljust(UPLOAD_BYTES + 1, b"\0")) == "file_too_large"


SMALL = [saved(scene(size=(64, 48)), form) for form in FORMATS]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(SMALL), st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=4))
def test_a_damaged_file_gives_a_picture_or_a_refusal(data, changes):
    damaged = bytearray(data)
    for place, value in changes:
        damaged[place % len(data)] = value
    try:
        pixels = decode(bytes(damaged)).pixels
    except Refusal:
        return
    assert (pixels.shape, pixels.dtype) == ((224, 224, 3), np.uint8)


NOISE = Image.fromarray(np.random.default_rng(0).integers(256, size=(256, 256, 3), dtype=np.uint8))


@pytest.mark.parametrize("share", [0.3, 0.6, 0.99])
def test_a_cut_off_heic_of_tiles_as_phones_write_it_is_refused(share):
    data = saved(NOISE, "HEIF", tile_size=64)
    assert b"grid" in data
    assert decode(data).width == 256
    assert refusal(data[: int(share * len(data))]) == "damaged_photo"


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF"])
def test_zeros_in_place_of_the_end_are_refused_and_zeros_after_it_are_not(form):
    data = saved(NOISE, form, quality=95)
    assert refusal(data[: len(data) // 2].ljust(len(data), b"\0")) == "damaged_photo"
    assert decode(data + bytes(len(data))).width == 256


def test_a_jpeg_cut_and_closed_again_is_told_from_a_grey_one():
    data = saved(scene(size=(1000, 750)))
    assert refusal(data[: len(data) // 2] + b"\xff\xd9") == "damaged_photo"
    assert middle(saved(Image.new("RGB", (1000, 750), (128, 128, 128)))) == [128] * 3


def test_a_png_that_names_display_p3_by_number():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"cICP", bytes([12, 13, 0, 1]))
    data = saved(Image.new("RGB", (64, 64), (187, 105, 62)), "PNG", pnginfo=chunks)
    assert middle(data) == pytest.approx([200, 100, 50], abs=2)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "HEIF", "WEBP"])
def test_the_studys_picture_is_whole_upright_and_bare(form):
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "secret"
    data = saved(quarters((1200, 900)), form, exif=exif.tobytes(), comment="secret", xmp=b"secret")
    photo = decode(data, with_picture=True)
    picture = picture_from(photo.picture)
    assert picture.size == (photo.width, photo.height) == (900, 1200)
    assert abs(corners(np.asarray(picture.resize((224, 224)))) - corners(photo.pixels)).max() < 8
    assert b"secret" not in photo.picture


def test_a_huge_photos_picture_is_bounded():
    picture = picture_from(decode(saved(Image.new("L", (8000, 6000))), with_picture=True).picture)
    assert picture.size == (4000, 3000)


def test_a_tall_picture_has_its_colours_converted_in_every_band():
    stored = scene().resize((300, 1100))
    profile = display_p3_profile()
    whole = ImageCms.profileToProfile(stored, io.BytesIO(profile), SRGB)
    assert to_srgb(stored, profile).tobytes() == whole.tobytes() != stored.tobytes()
