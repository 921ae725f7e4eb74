"""Turns a photo file, judged by its content, into an upright sRGB picture with no metadata."""

import io
import math
import struct
import warnings
from dataclasses import dataclass, replace

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, PngImagePlugin, UnidentifiedImageError

from model.colour import colour_space, to_srgb
from model.cut_off import is_cut_off, was_filled_in
from model.limits import JPEG_PIXELS, OTHER_PIXELS, UPLOAD_BYTES
from model.sentences import Refusal

SIDE = 224
"""VGG-16 sees a square of this many pixels."""

PICTURE_PIXELS = 13_000_000
"""The study keeps every pixel of a usual phone photo, for its small print."""
PICTURE_SIDE = 16_000

Pixels = NDArray[np.uint8]

# MPO, Ultra HDR and motion photos open as JPEG. Pillow's other formats are no photos, and some
# of them start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF", "TIFF", "BMP")
SIGNATURES = (b"\xff\xd8", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*")
BRANDS = (b"heic", b"heix", b"mif1", b"avif", b"WEBP")

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow refuses twice this number, which is our largest limit, and only warns below that.
Image.MAX_IMAGE_PIXELS = JPEG_PIXELS // 2
# Editors write their whole history into one compressed chunk, past Pillow's 1 MB.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass(frozen=True)
class Photo:
    pixels: Pixels
    """[SIDE, SIDE, 3]: the whole frame squeezed square, as a crop would lose a badly aimed subject."""
    width: int
    height: int
    picture: bytes = b""
    """For the study: a plain JPEG that holds nothing but the upright sRGB pixels."""


def pixels_from(raw: bytes) -> Pixels:
    """The inverse of `pixels.tobytes()`."""
    return np.frombuffer(raw, np.uint8).reshape(SIDE, SIDE, 3)


def as_picture(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "JPEG", quality=92, comment=b"", xmp=b"")  # Pillow would copy both.
    return file.getvalue()


def picture_from(picture: bytes) -> Image.Image:
    return Image.open(io.BytesIO(picture), formats=["JPEG"])


def decode(data: bytes, with_picture: bool = False, most_pixels: int = JPEG_PIXELS) -> Photo:
    """The photo in `data` with its upright size as sent, or a Refusal that says what to do."""
    if not data:
        raise Refusal("empty_photo")
    if len(data) > UPLOAD_BYTES:
        raise Refusal("file_too_large")
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > min(
                most_pixels, JPEG_PIXELS if image.format in ("JPEG", "MPO") else OTHER_PIXELS
            ):
                raise Refusal("too_many_pixels")
            photo = _decode(image, data)
            return replace(photo, picture=_picture(image, data)) if with_picture else photo
    except Refusal:
        raise
    except Image.DecompressionBombError:
        raise Refusal("too_many_pixels") from None
    except UnidentifiedImageError:
        starts_as_photo = data.startswith(SIGNATURES) or data[8:12] in BRANDS
        raise Refusal("damaged_photo" if starts_as_photo else "not_a_photo") from None
    except Exception as error:  # Each decoder has its own errors for a broken file.
        raise Refusal("damaged_photo") from error


def _decode(image: Image.Image, data: bytes) -> Photo:
    width, height = image.size
    if is_cut_off(image, data):
        raise Refusal("damaged_photo")
    image.draft(None, (SIDE, SIDE))
    image.load()
    if was_filled_in(image, data, SIDE):
        raise Refusal("damaged_photo")
    if _orientation(image) in (5, 6, 7, 8):
        width, height = height, width
    return Photo(np.array(_shown(image, data, (SIDE, SIDE))), width, height)


def _picture(image: Image.Image, data: bytes) -> bytes:
    if image.format in ("JPEG", "MPO"):  # It was shrunk as it was decoded.
        image = Image.open(io.BytesIO(data), formats=["JPEG"])
        width, height = _picture_size(image)
        image.draft(None, (math.ceil(0.7 * width), math.ceil(0.7 * height)))
    return as_picture(_shown(image, data, _picture_size(image)))


def _picture_size(image: Image.Image) -> tuple[int, int]:
    scale = min(1, math.sqrt(PICTURE_PIXELS / (image.width * image.height)), PICTURE_SIDE / max(image.size))
    return math.ceil(image.width * scale), math.ceil(image.height * scale)


def _shown(image: Image.Image, data: bytes, size: tuple[int, int]) -> Image.Image:
    """As a viewer would show it. Colour and turning come after shrinking, where they cost least."""
    shown = _plain(image)
    if shown.size != size:
        shown = shown.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)
    shown = to_srgb(shown, colour_space(image, data))
    orientation = _orientation(image)
    return shown.transpose(TURNS[orientation]) if orientation in TURNS else shown


def _orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, OSError, struct.error):
        return None  # Viewers show a photo with broken EXIF as it is stored.


def _plain(image: Image.Image) -> Image.Image:
    """The image as opaque 8-bit grey, RGB or CMYK, still in its own colour space."""
    if image.mode == "F":
        raise Refusal("not_a_photo")  # Measurements, with no agreed white.
    if image.mode.startswith("I"):
        levels = np.asarray(image)
        clear = levels == image.info.get("transparency")
        return Image.fromarray(np.where(clear, 255, levels >> 8).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        layer = image if image.mode == mode + "A" else image.convert(mode + "A")
        paper = Image.new(mode, image.size, "white")
        paper.paste(layer, mask=layer)
        return paper
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")
