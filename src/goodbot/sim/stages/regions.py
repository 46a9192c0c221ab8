"""Whether a body is in a region: a circle, [[x, y, radius]], or the edges of a polygon."""

from goodbot.sim.lanes import Floats, Lanes, Mask, spread
from goodbot.sim.rows import COS, SIN, X, Y
from goodbot.sim.stage import Row, Table, inline, stage


@inline
def _contains(lanes: Lanes, region: Table, x: Floats, y: Floats) -> Mask:
    """For a polygon, by the even-odd rule. An edge is x1, y1, y2, and dx / dy."""
    if len(region) == 1:
        x, y = x - region[0, 0], y - region[0, 1]
        return x * x + y * y <= region[0, 2] * region[0, 2]
    inside = spread(lanes, 0) > 0
    for edge in range(len(region)):
        spans = (y < region[edge, 1]) ^ (y < region[edge, 2])
        inside ^= spans & (x < region[edge, 0] + (y - region[edge, 1]) * region[edge, 3])
    return inside


@inline
def is_inside(body: Lanes, region: Table, half_track: float) -> Mask:
    """Whether both wheels are in a region, or with no `half_track` the center."""
    if not half_track:
        return _contains(body, region, body[X], body[Y])
    x, y = -body[SIN] * half_track, body[COS] * half_track
    left = _contains(body, region, body[X] + x, body[Y] + y)
    return left & _contains(body, region, body[X] - x, body[Y] - y)


@stage
def inside_region(lanes: Lanes, out: Row, region: Table, half_track: float) -> None:
    """Whether the robot is in a region."""
    lanes[out] = is_inside(lanes, region, half_track)
