"""Drawings and photos, as people save them, turned into floors and walls.

Reading has two steps. `floor_pixels` and `wall_pixels` give what a file shows, which is all that a
run folder stores. `read_floor` and `read_walls` go on from there to what it means.
"""

import io
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageOps, UnidentifiedImageError

from goodbot.errors import InputError
from goodbot.files import MEGABYTE, read_bytes
from goodbot.tasks.arena import Picture
from goodbot.tasks.perspective import straightened
from goodbot.tasks.photos import evenly_lit, is_photo
from goodbot.tasks.svg import render_svg

MAX_FILE_SIZE = 256 * MEGABYTE
MAX_PIXELS = 64_000_000
"""After decoding. A JPEG can be decoded at a fraction of its size, so photos may be larger."""
MAX_PHOTO_PIXELS = 150_000_000
SIDE = 2048
"""The most pixels along a floor, an SVG or a photo of walls."""
SMALLEST_RECTANGLE = 16
"""The fewest pixels between the corners of a slanted photo."""

_FORMATS = ("PNG", "JPEG", "PPM", "BMP", "GIF", "TIFF", "WEBP")
_HEIC_MARKS = (b"ftypheic", b"ftypheix", b"ftypmif1")
_DEPTHS = (8, 10, 12, 14, 16, 32)


class Decoded(NamedTuple):
    """A picture's pixels alone: upright, in 8-bit gray or color, and alpha if it has any."""

    image: Image.Image
    scale: float
    """Its size as a share of the size in the file."""


def open_picture(path: Path, *, side: int | None = None) -> Decoded:
    """Read a picture's file. See `decode_picture`."""
    is_svg = path.suffix.lower() == ".svg"
    content = render_svg(path, SIDE) if is_svg else read_bytes(path, MAX_FILE_SIZE)
    return decode_picture(content, path, side=side)


def decode_picture(
    content: bytes, source: object, *, side: int | None = None, max_pixels: int = MAX_PIXELS
) -> Decoded:
    """Decode a picture of any format but SVG. Errors name `source`.

    A JPEG may be decoded at a fraction of its size that still has `side` pixels along it.
    """
    try:
        # Pillow warns of sizes that are checked here, and of metadata that does not matter.
        with warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
            longest = max(image.size)
            if side and image.width * image.height <= MAX_PHOTO_PIXELS:
                is_huge = image.width * image.height > max_pixels
                factor = max(2 if is_huge else 1, longest // side)
                image.draft(None, (image.width // factor or 1, image.height // factor or 1))
            if image.width * image.height > max_pixels:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(image, in_place=True)
            image = _in_eight_bits(image)
    except Image.DecompressionBombError:
        raise InputError(
            f"{source}: the picture is over the limit of {max_pixels // 10**6} million pixels"
            f" ({MAX_PHOTO_PIXELS // 10**6} million for a JPEG photo); scale it down"
        ) from None
    except UnidentifiedImageError:
        if content[4:12] in _HEIC_MARKS:
            raise InputError(
                f"{source}: this is a HEIC photo, which goodbot cannot read; save it as JPEG, or"
                " take a screenshot of it"
            ) from None
        raise InputError(
            f"{source}: this is not a picture that goodbot reads; save it as PNG or JPEG"
        ) from None
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        raise InputError(f"{source}: the picture is damaged ({error}); save it again") from None
    image.info.clear()
    return Decoded(image, max(image.size) / longest)


def _in_eight_bits(image: Image.Image) -> Image.Image:
    if not image.mode.startswith(("I", "F")):
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        return image.convert(mode + "A" * image.has_transparency_data)
    # Pillow's own conversion clips these. A camera's 12 bits come in 16, and floats run to 1 or to
    # 255, with nothing to say which: so white is the first usual limit that holds the picture.
    levels = np.nan_to_num(np.asarray(image, np.float32), posinf=0)
    highest = levels.max()
    white = next((2**bits - 1 for bits in _DEPTHS if highest < 1.001 * 2**bits), highest)
    if image.mode == "F" and highest < 2:
        white = 1
    gray = Image.fromarray((levels * (255 / white) + 0.5).clip(0, 255).astype(np.uint8))
    if "transparency" in image.info:
        gray.putalpha(Image.fromarray(levels != image.info["transparency"]))
    return gray


def floor_pixels(picture: Picture, folder: Path) -> Image.Image:
    """What a floor picture shows, in gray or color."""
    image = _from_above(picture, folder, SIDE)
    image.thumbnail((SIDE, SIDE), Image.Resampling.BOX)
    return image


def wall_pixels(picture: Picture, folder: Path) -> Image.Image:
    """What a wall picture shows, in gray. However thin a wall is, it keeps its full darkness."""
    image = _from_above(picture, folder, MAX_PIXELS)
    # The darkest band makes yellow ink as solid as black.
    darkest, *others = image.split()
    for band in others:
        darkest = (ImageChops.lighter if picture.negate else ImageChops.darker)(darkest, band)
    if max(darkest.size) <= SIDE or not _is_photo(darkest, picture):
        return darkest
    levels, keep = np.asarray(darkest), np.maximum if picture.negate else np.minimum
    for axis, length in enumerate(levels.shape):
        count = max(1, round(length * SIDE / max(darkest.size)))
        levels = keep.reduceat(levels, np.arange(count) * length // count, axis)
    return Image.fromarray(levels)


def read_floor(picture: Picture, folder: Path, track_width: float | None = None) -> Image.Image:
    """A floor in gray or color, with its bottom row first. For `track_width`, see `evenly_lit`."""
    return _finished(floor_pixels(picture, folder), picture, track_width)


def read_walls(picture: Picture, folder: Path) -> NDArray[np.bool_]:
    """(rows, columns) that are True for a wall, bottom row first."""
    return np.asarray(_finished(wall_pixels(picture, folder), picture)) < 128


def _from_above(picture: Picture, folder: Path, side: int) -> Image.Image:
    """The whole picture, or the rectangle between its corners as seen from straight above."""
    path = folder / picture.file
    image, scale = open_picture(path, side=side)
    image = on_paper(image, 0 if picture.negate else "white")
    if not (picture.corners and picture.width and picture.height):
        return image
    corners = np.multiply(picture.corners, scale)
    if (corners > np.add(image.size, 1)).any():
        raise InputError(
            f"{path}: a corner lies outside the picture, which is {image.width / scale:.0f} pixels"
            f" wide and {image.height / scale:.0f} high"
        )
    if np.ptp(corners, axis=0).min() < SMALLEST_RECTANGLE:
        raise InputError(f"{path}: the corners are only a few pixels apart; give them in pixels")
    return straightened(image, corners, picture.width / picture.height)


def on_paper(image: Image.Image, color: int | str) -> Image.Image:
    """The picture with a background showing wherever it is transparent."""
    if not image.has_transparency_data:
        return image
    paper = Image.new(image.mode.removesuffix("A"), image.size, color)
    paper.paste(image, mask=image)
    return paper


def _finished(
    image: Image.Image, picture: Picture, track_width: float | None = None
) -> Image.Image:
    if _is_photo(image, picture):
        image = evenly_lit(image, track_width)
    return ImageOps.flip(ImageOps.invert(image) if picture.negate else image)


def _is_photo(image: Image.Image, picture: Picture) -> bool:
    return is_photo(image) if picture.photo is None else picture.photo
