"""The course that is found on a floor, or read from a file, against the points it came from."""

import numpy as np
import pytest
from helpers import mangled, only_clean_errors
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from goodbot import InputError
from goodbot.tasks.arena import Arena
from goodbot.tasks.layout import lay_out

TURN = np.linspace(0, 2 * np.pi, 200)
OVAL = 0.45 * np.cos(TURN) + 0.3j * np.sin(TURN)
EIGHT = 0.5 * np.cos(TURN) + 0.25j * np.sin(2 * TURN)
NARROW_EIGHT = 0.5 * np.cos(TURN) + 0.11j * np.sin(2 * TURN)
SQUARE = 0.35 * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j, 1 + 1j])
ZIGZAG = np.array([-0.6, -0.4, -0.3 + 0.15j, -0.1 - 0.2j, 0.15 + 0.3j, 0.35 + 0.3j, 0.35, 0.6])
CONTEST = 0.4 * np.array([0, 1, 1 + 1j, 1j, -1j, -1 - 1j, -1, 0])


def finely(corners):
    along = np.concatenate([[0], abs(np.diff(corners)).cumsum()])
    return np.interp(np.arange(0, along[-1], 0.001), along, corners)


def pixels(points):
    """On a floor 1.4 m square about 0, at 2 mm a pixel."""
    return [(350 + 500 * point.real, 350 - 500 * point.imag) for point in points]


def taped(*lines, gaps=(), width=10):
    """`gaps` are the millimeters along the first line at which one begins and ends."""
    image = Image.new("RGB", (700, 700), "white")
    for number, line in enumerate(lines):
        for at, place in enumerate(pixels(finely(line))):
            if number or not any(begin - width < at < end + width for begin, end in gaps):
                ImageDraw.Draw(image).circle(place, width / 2, "black")
    return image


def layout_of(image, folder, name="a.png", **keys):
    image.save(folder / name)
    arena = {"floor_picture": {"file": name, "width": 1.4}, "line": "black", **keys}
    return lay_out(Arena.parse(arena, "arena"), folder)


def assert_follows(course, corners):
    points, true = course.points @ (1, 1j) - (0.7 + 0.7j), finely(corners)
    apart = abs(points[:, None] - true[::4])
    assert course.closed == (abs(corners[0] - corners[-1]) < 1e-9)
    assert np.median(apart.min(axis=1)) < 0.004
    assert max(apart.min(axis=1).max(), apart.min(axis=0).max()) < 0.035
    assert course.length == pytest.approx(len(true) / 1000, rel=0.06)


@pytest.mark.parametrize("seed", range(12))
def test_bends_corners_crossings_and_ends_are_traced(tmp_path, seed):
    random = np.random.default_rng(seed)
    shape = [OVAL, EIGHT, NARROW_EIGHT, SQUARE, ZIGZAG, CONTEST][seed % 6]
    shape, width = shape * np.exp(1j * random.uniform(0, 6.3)), int(random.integers(7, 13))
    course = layout_of(taped(shape, width=width), tmp_path).course
    assert_follows(course, shape)
    assert course.width == pytest.approx((width + 0.5) * 0.002, abs=0.004)


@pytest.mark.parametrize(
    ("shape", "gaps"),
    [
        (OVAL, [(500, 600), (1150, 1250)]),
        (CONTEST, [(150, 250), (1300, 1400), (2500, 2600)]),
        (SQUARE, [(at, at + 50) for at in range(100, 600, 100)]),
    ],
)
def test_gaps_are_bridged(tmp_path, shape, gaps):
    layout = layout_of(taped(shape, gaps=gaps), tmp_path)
    assert_follows(layout.course, shape)
    middles = finely(shape)[np.mean(gaps, axis=1, dtype=int)] + (0.7 + 0.7j)
    points = np.column_stack([middles.real, middles.imag])
    assert (layout.floor.under(points) == 255).all() and layout.line.under(points).max() < 5


@pytest.mark.parametrize(
    "other",
    [
        [0.35, 0.6],  # A branch at a right angle.
        [-0.35j - 0.35, -0.35j - 0.385],  # Tape that overshoots a corner.
        [0.31j, 0.39j],  # A finish line.
        [-0.35, 0.35],  # A shortcut.
    ],
)
def test_the_course_keeps_straight_on_past_other_tape(tmp_path, other):
    assert_follows(layout_of(taped(SQUARE, np.array(other)), tmp_path).course, SQUARE)


def test_where_forks_leave_a_choice_the_course_is_the_longest_loop(tmp_path):
    # Two hexagons that share a side: at each end of it, every way on turns by 60°.
    upper = 0.3 * np.exp(1j * np.radians(np.arange(-60, 241, 60))) + 0.26j
    outline = np.concatenate([upper, upper.conj()[-2::-1]])
    outline[-1] = outline[0]
    assert_follows(layout_of(taped(outline, upper[[0, -1]]), tmp_path).course, outline)


def test_the_start_chooses_among_routes(tmp_path):
    image = taped(SQUARE * 1.6, OVAL)
    assert_follows(layout_of(image, tmp_path).course, SQUARE * 1.6)
    assert_follows(layout_of(image, tmp_path, start={"x": 0.7, "y": 1.0}).course, OVAL)


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
def test_blobs_letters_colored_fields_and_frames_are_no_line(tmp_path, name):
    image = taped(OVAL)
    pen = ImageDraw.Draw(image)
    pen.circle((350, 350), 60, "black")
    pen.text((40, 30), "ROBO CUP 2030", "black", ImageFont.load_default(80))
    pen.rectangle((60, 560, 640, 670), "red")
    pen.line((30, 530, 670, 530), "green", 10)
    pen.rectangle((0, 0, 699, 699), outline="black", width=9)
    layout = layout_of(image, tmp_path, name)
    assert_follows(layout.course, OVAL)
    assert layout.line.under(np.array([(0.7, 0.7), (0.7, 0.15)])).min() > 200


def test_a_line_is_found_in_a_photo_with_shadow_grain_and_glare_on_the_tape(tmp_path):
    shades = np.where(np.asarray(taped(EIGHT).convert("L")), 150.0, 50)
    rows, columns = np.indices(shades.shape)
    shades *= 0.6 + 0.6 * rows / 700
    shades += 200 * np.exp(-((columns - 600) ** 2 + (rows - 350) ** 2) / 400)
    shades += np.random.default_rng(0).normal(0, 5, shades.shape)
    image = Image.fromarray(shades.clip(0, 255).astype(np.uint8))
    assert_follows(layout_of(image, tmp_path, "a.jpg").course, EIGHT)


def photo_of(image, floor, tape, light):
    colors = np.where(np.asarray(image), floor, tape) * light[..., None]
    colors += np.random.default_rng(0).normal(0, 3, (*light.shape, 1))
    return Image.fromarray(colors.clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(
    ("line", "floor", "tape"),
    [
        ("black", (215, 205, 185), (35, 35, 40)),
        ("black", (215, 205, 185), (40, 100, 200)),
        ("white", (50, 50, 55), (225, 225, 220)),
    ],
)
def test_the_shadow_of_an_arm_and_a_phone_is_not_on_the_track(tmp_path, line, floor, tape):
    shadow = Image.new("L", (700, 700))
    shadow.paste(255, (260, 250, 360, 310))
    shadow.paste(255, (290, 250, 335, 700))
    light = 1 - 0.5 * np.asarray(shadow.filter(ImageFilter.GaussianBlur(4))) / 255
    layout = layout_of(photo_of(taped(EIGHT), floor, tape, light), tmp_path, "a.jpg", line=line)
    assert_follows(layout.course, EIGHT)
    shaded, lit = layout.floor.under(np.array([(0.63, 0.2), (1.2, 0.2)])).tolist()
    assert abs(shaded - lit) < 20


def test_the_seams_of_a_wooden_floor_are_no_line(tmp_path):
    grain = np.random.default_rng(0).normal(1, 0.12, (700, 1))
    light = np.where(np.arange(700)[:, None] % 40 < 2, 0.55, grain).repeat(700, axis=1)
    image = photo_of(taped(EIGHT), (190, 145, 95), (35, 35, 40), light)
    assert_follows(layout_of(image, tmp_path, "a.jpg").course, EIGHT)


def test_a_photo_of_a_track_keeps_its_black_and_colored_fields(tmp_path):
    image = taped(OVAL)
    image.paste("black", (250, 310, 330, 390))
    tapes = np.full((700, 700, 3), 35)
    tapes[310:390, 370:450] = 200, 60, 50
    image.paste("black", (370, 310, 450, 390))
    layout = layout_of(photo_of(image, 200, tapes, np.ones((700, 700))), tmp_path, "a.jpg")
    assert_follows(layout.course, OVAL)
    black, red = layout.floor.under(np.array([(0.58, 0.7), (0.82, 0.7)]))
    assert black < 20 and red < 150


def csv_course(folder, text, **keys):
    (folder / "a.csv").write_bytes(text.encode())
    return lay_out(Arena.parse({"course": {"file": "a.csv", **keys}}, "arena"), folder)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("0,0\n1.5,0\n1.5,1\n0,0", {}),
        ("x,y\n0,0\n1.5,0\n1.5,1\n", {"closed": True}),
        ("\ufeffMy track;\r\n;\r\nX;Y\r\n0;0\r\n1,5;0\r\n1,5;1\r\n0;0\r\n;\r\n", {}),
        ('"n","y (cm)","x (cm)"\n1,0,0\n2,0,150\n\n3,100,150\n4,0,0\n', {}),
        ("# id 7\n# s_m; x_m; y_m\n0; 0; 0\n1; 1.5; 0\n2; 1.5; 1\n3; 0; 0\n", {}),
        ("0 0\n1500  0\n1500 1000\n0 0\n", {"scale": "1 mm"}),
        ("0\t0\n3\t0\n3\t2\n0\t0\n", {"width": "150 cm"}),
    ],
)
def test_points_are_read_however_they_were_saved(tmp_path, text, keys):
    layout = csv_course(tmp_path, text, **keys)
    assert layout.course.closed
    assert layout.course.length == pytest.approx(2.5 + np.hypot(1.5, 1))
    assert layout.floor.under(np.array([(1.5, 0.5), (1.48, 0.5)])).tolist() == [0, 255]


def test_points_close_a_loop_only_if_they_come_back(tmp_path):
    def is_closed(points):
        return csv_course(tmp_path, "\n".join(f"{p.real},{p.imag}" for p in points)).course.closed

    assert is_closed(OVAL[:-1]) is True, "JSON has no place for NumPy's truth values"
    assert not is_closed(OVAL[:-20]) and not is_closed(SQUARE[:-1])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "at least two points"),
        ("1,0,0\n2,1,0\n3,1,1", "line 1: which of these columns"),
        ("x,y\n0,0\n1,one\n2,2", "line 3: 'one' is not a number"),
        ("x,y\n0,0\n1\n2,2", "line 3: '' is not a number"),
        ("x,y\n0,0\n#N/A,1\n2,2", "line 3: .*N/A' is not a number"),
        ("x (cm),y (m)\n0,0\n1,1", "the same unit"),
        ("x,y\n0,0\n0,0", "0 m long"),
    ],
)
def test_wrong_points_are_explained(tmp_path, text, words):
    with pytest.raises(InputError, match=rf"a\.csv: .*{words}"):
        csv_course(tmp_path, text)


def test_centimeters_that_are_taken_for_meters_make_no_line(tmp_path):
    text = "X position (cm),Y position (cm)\n0,0\n150,0\n150,100\n0,0"
    assert csv_course(tmp_path, text).course.length > 400
    with pytest.raises(InputError, match="150 m across"):
        lay_out(Arena.parse({"course": "a.csv", "line": "black"}, "arena"), tmp_path)


def test_damaged_points_are_read_or_refused(tmp_path):
    def read(path):
        assert lay_out(Arena.parse({"course": path.name}, "a"), tmp_path).course.length > 0

    clean = b"x (cm),y (cm)\n0,0\n150,0\n150,100\n0,0\n"
    only_clean_errors(tmp_path / "a.csv", mangled(clean, 0, 60), read)
