"""Telling a photo from a drawing, and taking its lighting out."""

import numpy as np
import scipy
from numpy.typing import NDArray
from PIL import Image

GRID = 96
"""The lighting is worked out on this many points each way."""
PAINT_STEP = 2.5
"""A sharp edge between shades that differ by more than this factor is paint, not a shadow."""
MARK_CONTRAST = 1.35
"""A mark is at least this many times darker or lighter than the floor around it."""
DARK_FLOOR = 70
"""Cameras expose for mid-gray, so a floor that still comes out under this level is a dark one."""
FAINTEST_COLOR = 0.15
"""The least difference between red, green and blue, as a share of white, that is a color."""
DARKEST_COLOR = 60
"""The gray level of colored marks where others become black, which has no color."""
NARROWEST_SHADOW = 0.06
"""Meters. On a track, whatever is wider than this and neither black nor colored is no tape."""
TRACK_GRID = 512
"""The most points each way on which the shadows on a track are worked out."""
GRAIN = 0.2
"""The share of the tape's contrast within which the floor of a track counts as bare."""

Shades = NDArray[np.float32]

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def is_photo(image: Image.Image) -> bool:
    """Whether it is nearly all shading and grain, where a drawing has flat colors."""
    counts = np.array(image.convert("L").histogram())
    # A flat color is a spike in the histogram; shading and grain fill the levels beside it too.
    beside = np.maximum(np.pad(counts, 1)[:-2], np.pad(counts, 1)[2:])
    flat = np.where(counts > 4 * beside, counts, 0) / counts.sum()
    # Black and white are flat in a photo too, where it is clipped. Several other colors are not.
    is_illustration = np.count_nonzero(flat[1:-1] > 0.002) >= 3 and flat.sum() > 0.15
    return not is_illustration and flat.sum() < 0.5


def evenly_lit(image: Image.Image, track_width: float | None = None) -> Image.Image:
    """A photo as its floor would look in even light, with floor and marks at white and black.

    Give `track_width`, the meters across it, if it shows a line of tape. Knowing how narrow that
    is, this also takes out small shadows, such as that of the phone, and the grain of the floor.
    """
    gray = image.convert("L")
    lighting = _lighting(gray)
    spread = _resized(lighting, gray.size)
    ratio = np.asarray(gray) / spread
    black, white = _black_and_white(ratio, float(np.median(lighting)))
    if track_width:
        is_dark = black < 1
        spread = spread * _shadows_on_track(image, spread, track_width, is_dark=is_dark)
        ratio = np.asarray(gray) / spread
        tape = _tape_level(ratio, is_dark=is_dark)
        black, white = sorted([tape, 1 + GRAIN * (tape - 1)])
    shades = ((ratio - black) / (white - black)).clip(0, 1) * 255
    if image.mode != "L":
        colors = np.asarray(image) / spread[..., None]
        shades = _in_color(shades, colors / white)
    return Image.fromarray((shades + 0.5).clip(0, 255).astype(np.uint8))


def _in_color(shades: Shades, colors: Shades) -> Shades:
    """Gray shades with the clear colors put back. The tint of the light and grain are left out."""
    tint = np.median(colors[::8, ::8], axis=(0, 1)).clip(1e-3)
    colors = colors * (tint.mean() / tint)
    chroma = colors - (colors @ _LUMA)[..., None]
    vivid = (np.ptp(chroma, axis=2, keepdims=True) / FAINTEST_COLOR - 1).clip(0, 1)
    return np.maximum(shades[..., None], DARKEST_COLOR * vivid) + 255 * chroma * vivid


def _lighting(gray: Image.Image) -> Shades:
    """The shade of the bare floor at each point of a grid, also under marks.

    A median over a third of the picture passes over lines, and keeps the edge of a shadow where it
    is. What it leaves of a large dark mark is filled in from the nearest bare floor.
    """
    ndimage = scipy.ndimage
    small = np.asarray(gray.resize((GRID, GRID), Image.Resampling.BOX), np.float32).clip(1)
    shade = ndimage.median_filter(small, GRID // 3 + 1)
    is_edge = ndimage.maximum_filter(shade, 5) > PAINT_STEP * ndimage.minimum_filter(shade, 5)
    fields, count = ndimage.label(~is_edge)
    if count < 2:
        return shade
    levels = np.array([0, *ndimage.median(shade, fields, range(1, count + 1))])
    is_covered = (levels * PAINT_STEP < levels.max())[fields]
    nearest = ndimage.distance_transform_edt(
        is_covered, return_distances=False, return_indices=True
    )
    return shade[tuple(nearest)]


def _shadows_on_track(image: Image.Image, lit: Shades, width: float, *, is_dark: bool) -> Shades:
    """The light at each pixel, as a share of the broad lighting `lit`.

    A closing wipes out narrow dark marks and an opening light ones. Both leave every wider shape
    as it is, and such a shape is a shadow unless it is much darker or lighter, or of another color.
    """
    ndimage, small = scipy.ndimage, image.convert("RGB")
    small.thumbnail((TRACK_GRID, TRACK_GRID), Image.Resampling.BOX)
    window = min(max(3, round(NARROWEST_SHADOW / width * small.width)), TRACK_GRID)
    wipe = ndimage.grey_closing if is_dark else ndimage.grey_opening
    bare = (
        wipe(np.asarray(small).clip(1), (window, window, 1)) / _resized(lit, small.size)[..., None]
    )
    bare /= np.median(bare, axis=(0, 1))
    light = bare @ _LUMA
    is_paint = abs(np.log(light)) > np.log(PAINT_STEP)
    is_paint |= bare.max(axis=2) > MARK_CONTRAST * bare.min(axis=2)
    return _resized(np.where(is_paint, np.float32(1), light), image.size)


def _tape_level(ratio: Shades, *, is_dark: bool) -> float:
    """The brightness of the tape, where that of the bare floor is 1.

    A mark counts by the square of its contrast, or the grain and seams of wood would outnumber it.
    """
    marks = ratio[ratio * MARK_CONTRAST < 1 if is_dark else ratio > MARK_CONTRAST]
    if not marks.size:
        return 0.0 if is_dark else PAINT_STEP
    return float(np.quantile(marks, 0.5, weights=(marks - 1) ** 2, method="inverted_cdf"))


def _resized(shades: Shades, size: tuple[int, int]) -> Shades:
    return np.asarray(Image.fromarray(shades).resize(size, Image.Resampling.BILINEAR))


def _black_and_white(ratio: Shades, floor_level: float) -> tuple[float, float]:
    """The brightness of black and of white, where that of the bare floor is 1.

    Lines are long and glare is compact, so the marks are the kind with the longer outline.
    """
    dark, light = ratio * MARK_CONTRAST < 1, ratio > MARK_CONTRAST
    least = 0 if floor_level < DARK_FLOOR else max(ratio.shape)
    if _outline(light) > max(_outline(dark), least):
        return 1.0, float(np.median(ratio[light]))
    if _outline(dark) > min(ratio.shape) / 10:
        return float(np.median(ratio[dark])), 1.0
    return 0.0, 1.0


def _outline(marks: NDArray[np.bool_]) -> int:
    """The length in pixels of the marks' edges, without specks of grain."""
    solid = marks[1:, 1:] & marks[:-1, 1:] | marks[1:, 1:] & marks[1:, :-1]
    solid = np.asarray(Image.fromarray(solid).convert("L").reduce(4)) > 50
    return 4 * int((solid[1:] != solid[:-1]).sum() + (solid[:, 1:] != solid[:, :-1]).sum())
