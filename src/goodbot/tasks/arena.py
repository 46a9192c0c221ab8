"""A room as its task file describes it. `layout.py` turns this into geometry."""

from typing import Annotated, Any, Literal, Self

from PIL import ImageColor
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from goodbot.errors import unknown
from goodbot.model import Model
from goodbot.tasks.formulas import Name
from goodbot.tasks.perspective import Corners
from goodbot.tasks.units import Degrees, Length, Meters, Number, Point, Share

MAX_WALLS = 100_000
MAX_ARENAS = 64
MAP_KEYS = ("ros_map", "maze", "wall_picture")
"""The keys of an arena that name a file of walls. It has one at most."""
PIXEL_MAP_KEYS = ("ros_map", "wall_picture")
FLOOR_KEYS = ("floor_picture", "course")
FILE_KEYS = (*MAP_KEYS, *FLOOR_KEYS)

_Points = Annotated[list[Point], Field(max_length=1000)]
_Side = Annotated[int, Field(ge=1, le=32)]
_one_or_range = BeforeValidator(
    lambda value: value if isinstance(value, list | tuple) else [value] * 2
)


def _with_slashes(name: str) -> str:
    if any(letter < " " for letter in name):
        raise ValueError(f"in {name!r:.100} a backslash was read as an escape; write / instead")
    return name.replace("\\", "/")


FileName = Annotated[str, Field(min_length=1, max_length=4096), AfterValidator(_with_slashes)]
"""A path, with either kind of slash."""


def _valid_color(name: str) -> str:
    try:
        ImageColor.getrgb(name)
    except ValueError:
        raise ValueError(unknown("color", name, ImageColor.colormap) + ', or "#rrggbb"') from None
    return name


Color = Annotated[str, Field(max_length=50), AfterValidator(_valid_color)]
"""A color's name, such as "red", or "#rrggbb"."""


class Shape(Model):
    """One of `circle`, `rectangle` and `polygon`."""

    circle: tuple[Meters, Meters, Length] | None = None
    """[x, y, radius]."""
    rectangle: tuple[Meters, Meters, Meters, Meters] | None = None
    """Two opposite corners, [x1, y1, x2, y2]."""
    polygon: Annotated[_Points, Field(min_length=3)] | None = None
    """Its corners in order, [[x, y], ...]."""

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        kinds = [
            k for k in ("circle", "rectangle", "polygon", "line") if k in type(self).model_fields
        ]
        if sum(getattr(self, kind) is not None for kind in kinds) != 1:
            raise ValueError(f"give exactly one of {', '.join(kinds)}")
        return self

    @property
    def corners(self) -> list[Point]:
        """The corners of a rectangle or polygon."""
        if self.rectangle:
            x1, y1, x2, y2 = self.rectangle
            return [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]
        return self.polygon or []


class Region(Shape):
    """A named place: a `circle`, `rectangle` or `polygon`."""

    by: Literal["center", "wheels"] = "center"
    """What of a robot must be inside. Without a `drive.track`, its wheels are at its sides."""


class Patch(Shape):
    """Paint on the floor: a `circle`, `rectangle`, `polygon` or `line`. Later ones lie on top."""

    line: Annotated[_Points, Field(min_length=2)] | None = None
    """A stripe through these points, [[x, y], ...]."""
    width: Length | None = None
    """The stripe's width in meters (2 cm for a `line`). On other shapes it paints the outline."""
    brightness: Share = 0.0
    """0 is black, 1 is white."""
    color: Color | None = None
    """In place of a brightness: a color's name, such as "red", or "#rrggbb"."""

    @model_validator(mode="after")
    def _one_paint(self) -> Self:
        if self.color and self.brightness:
            raise ValueError("give a brightness or a color, not both")
        return self


class Lamp(Model):
    """A lamp that a body carries. At d meters it gives strength / (1 + (d / half_distance)²).
    It shines over other bodies, but not over walls."""

    strength: Annotated[Number, Field(ge=0)] = 1.0
    """What a sensor right at the lamp gets."""
    half_distance: Length = 0.7
    """Meters at which half of that is left."""


class Light(Lamp):
    """A lamp in one place. At d meters it gives strength / (1 + (d / half_distance)²)."""

    at: Point
    """[x, y]."""


class Start(Model):
    """Where episodes begin: anywhere the robot fits, unless narrowed here."""

    x: Annotated[tuple[Meters, Meters], _one_or_range] | None = None
    """A value, or a [low, high] range."""
    y: Annotated[tuple[Meters, Meters], _one_or_range] | None = None
    """A value, or a [low, high] range."""
    heading: Annotated[tuple[Degrees, Degrees], _one_or_range] | None = None
    """A value, or a [low, high] range."""
    region: Name | None = None
    """The name of a region to start in."""
    connected_to: Point | Literal["auto", "anywhere"] = "auto"
    """Where walls seal parts off: [x, y] of a point in the part to start in, or `anywhere`."""

    @property
    def says_where(self) -> bool:
        """Whether it gives a place of its own: coordinates or a region."""
        return bool(self.x or self.y or self.region)


class MapFile(Model):
    """A file that an arena is read from. Its name alone stands for `{ file = "NAME" }`."""

    file: FileName
    """Its path, relative to the task file."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, content: Any) -> Any:
        return {"file": content} if isinstance(content, str) else content


class MazeFile(MapFile):
    """A maze, as numbers or drawn in text. It gives the walls, the start and the target."""

    scale: Length | None = None
    """Meters in one unit of the file. Without: 1, or 18 cm for a cell of a drawn maze."""


class GeneratedMaze(Model):
    """Random mazes. The start is in the lower left cell, and the target in the upper right."""

    cells: tuple[_Side, _Side] = (5, 5)
    """[columns, rows]."""
    cell_size: Length = 0.3
    """Meters across a cell."""
    loops: Share = 0.0
    """The share of its inner walls that are left out. With none, one way leads to each cell."""
    count: int = Field(16, ge=1, le=MAX_ARENAS)
    """How many. Each is an arena. Unless told otherwise, a brain is measured in as many others."""
    seed: int = Field(0, ge=0, le=1 << 32)
    """That of the first maze. The next ones count on from it."""


class CourseFile(MapFile):
    """A CSV file of the points of a course, in order. Without a floor picture, it is taped down."""

    scale: Length | None = None
    """Meters in one unit of the file. Without: the unit in its heading, or else 1."""
    width: Length | None = None
    """In place of a scale: the real distance from its leftmost point to its rightmost."""
    tape: Length = 0.019
    """The width of the tape."""
    closed: bool | None = None
    """Whether the last point leads on to the first. Without: if it comes back to it."""

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.scale and self.width:
            raise ValueError("give a scale or a width, not both")
        return self


class Picture(MapFile):
    """A drawing, SVG or photo, seen from above, that begins at the arena's lower left corner."""

    width: Length | None = None
    """The real width of what it shows. Without: the width of the arena."""
    corners: Corners | None = None
    """For a slanted photo: the [x, y] pixels of a rectangle's corners, clockwise from top left."""
    height: Length | None = None
    """The real height of the rectangle that `corners` marks. Only that rectangle is used."""
    photo: bool | None = None
    """Even out its lighting and stretch its contrast. Without: if it has no flat colors."""
    negate: bool = False
    """Exchange light and dark."""

    @model_validator(mode="after")
    def _corners_have_a_size(self) -> Self:
        if self.corners and not (self.width and self.height):
            raise ValueError("give the real width and height of the rectangle that corners marks")
        if self.height and not self.corners:
            raise ValueError("a height goes with corners; without them the width is enough")
        return self


class FloorPicture(Picture):
    """A picture of the floor."""

    margin: Annotated[Meters, Field(ge=0)] = 0.0
    """Meters of bare floor around it, so that a robot at its edge meets no wall."""


class Arena(Model):
    """The room."""

    size: tuple[Length, Length] | None = None
    """[width, height] of a walled box with its lower left corner at (0, 0). Not with a map."""
    ros_map: MapFile | None = None
    """The YAML file of a ROS map. Occupied and unknown cells are solid."""
    maze: MazeFile | None = None
    """A maze file."""
    generated_maze: GeneratedMaze | None = None
    """Random mazes, in place of a file."""
    wall_picture: Picture | None = None
    """A picture in which whatever is dark or strongly colored is solid."""
    floor_picture: FloorPicture | None = None
    """A picture of the floor, under any patches."""
    course: CourseFile | None = None
    """A CSV file of points to follow, in place of the course that is found on the floor."""
    walls: list[tuple[Meters, Meters, Meters, Meters]] = Field([], max_length=MAX_WALLS)
    """Thin walls, each [x1, y1, x2, y2]."""
    obstacles: list[Shape] = Field([], max_length=1000)
    """Solid shapes."""
    lights: list[Light] = Field([], max_length=16)
    """Lamps. Walls, obstacles and other bodies cast shadows."""
    floor: Share = 1.0
    """The bare floor, from 0 (black) to 1 (white). Without: that of the picture, or white."""
    patches: list[Patch] = Field([], max_length=1000)
    """Paint on the floor."""
    line: Literal["black", "white"] | None = None
    """The floor shows a `black` or a `white` line. It is the course, and episodes start on it."""
    regions: dict[Name, Region] = Field({}, max_length=64)
    """Named places. Each is a signal that is 1 while the robot is inside."""
    target: Point | None = None
    """The point that compasses, `target_distance` and `target_bearing` refer to."""
    start: Start = Start()
    """Where episodes begin."""

    @property
    def files(self) -> dict[str, MapFile]:
        """The files that it is read from, by key."""
        return {key: getattr(self, key) for key in FILE_KEYS if getattr(self, key)}

    @property
    def has_course(self) -> bool:
        """Whether there is a line or a file of points to follow."""
        return bool(self.line or self.course)

    @model_validator(mode="after")
    def _extent_is_known(self) -> Self:
        maps = [key for key in self.files if key in MAP_KEYS]
        maps += ["generated_maze"] if self.generated_maze else []
        if len(maps) > 1:
            raise ValueError(f"give {maps[0]} or {maps[1]}, not both")
        if self.size and maps and (not self.wall_picture or self.wall_picture.width):
            raise ValueError(f"size: the {maps[0]} gives the arena its size; leave this out")
        pictures = {key: file for key, file in self.files.items() if isinstance(file, Picture)}
        if (
            self.size
            or self.ros_map
            or self.maze
            or self.generated_maze
            or any(p.width for p in pictures.values())
        ):
            return self
        for key, picture in pictures.items():
            example = f'{key} = {{ file = "{picture.file}", width = "1.2 m" }}'
            raise ValueError(f"{key}: give the real width of what it shows, as in {example}")
        if not self.walls and not self.course:
            raise ValueError("give a size, such as size = [2, 1], or walls, a map or a picture")
        return self

    @model_validator(mode="after")
    def _bare_floor_shows(self) -> Self:
        is_covered = self.floor_picture and not (self.floor_picture.margin or self.size)
        if self.floor != 1 and is_covered and self.files.keys().isdisjoint(MAP_KEYS):
            raise ValueError("floor: the floor_picture covers all of it; leave this out")
        return self

    @model_validator(mode="after")
    def _start_region_exists(self) -> Self:
        if self.start.region and self.start.region not in self.regions:
            raise ValueError("start.region: " + unknown("region", self.start.region, self.regions))
        return self
