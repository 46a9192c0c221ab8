"""The named signals that every robot has. Sensors, outputs, regions and formulas add their own."""

from typing import NamedTuple


class Signal(NamedTuple):
    """A standard signal, as the task reference describes it."""

    onboard: bool
    """Whether the robot itself can know it. The rest is known only to the simulator."""
    help: str


STANDARD = {
    "x": Signal(False, "Position in meters, to the right."),
    "y": Signal(False, "Position in meters, up."),
    "heading": Signal(False, "Degrees counterclockwise from +x, from -180 to 180."),
    "touching": Signal(
        False, "1 when the last move met a wall or a body. Onboard if bumpers ring the robot."
    ),
    "progress": Signal(
        False,
        "Meters really covered in the last step, along the heading. In the rules of a task with"
        " a course, it is `course_progress`.",
    ),
    "target_distance": Signal(False, "Meters to the arena's target."),
    "target_bearing": Signal(False, "Degrees from the heading to the target; left is positive."),
    "line_distance": Signal(False, "Meters from the center to the edge of the `line`, up to 0.25."),
    "speed": Signal(True, "Meters a second that the motors are driven at; backward is negative."),
    "turn": Signal(True, "Degrees a second that the motors turn at; left is positive."),
    "moving": Signal(True, "1 when the motors drive or turn the robot."),
    "reflex": Signal(True, "1 while a reflex has the motors."),
    "goal": Signal(True, "The value of the goal in force."),
    "time": Signal(True, "Seconds since the start."),
}

COURSE = {
    "course_progress": "Meters gained along the course in the last step. Going back is negative.",
    "course_distance": "Meters from the center to its place on the course, gaps included.",
    "course_end": "1 from the step that reaches the far end of an open course.",
    "laps": "Lengths of the course gained since the start, with their fraction.",
    "lap_time": "Seconds that the last whole lap took; 0 until there is one.",
}
"""What only the simulator knows in an arena with a line, unless the task has taken these names."""

POSE = ("x", "y", "heading")
NEAREST = ("distance", "bearing", "target_distance")

OF_BODIES = {
    "x": "`NAME_x`, `NAME_y` and `NAME_heading`: the pose of the nearest of them.",
    "distance": "`NAME_distance`: meters from this robot's center to that of the nearest.",
    "bearing": "`NAME_bearing`: degrees from the heading to the nearest; left is positive.",
    "target_distance": "`NAME_target_distance`: meters from the nearest to the arena's target.",
    "spread": "`NAME_spread`: the root mean square of their distances from their common center.",
    "in": "`NAME_in_REGION`: how many are in a region.",
    "touches": "`touches_NAME`: 1 when this robot met one in the last step. `NAME_touches_OTHER`:"
    " 1 when any of them did. OTHER can be `wall`, and as `teammate` or `neighbor` it takes in"
    " this robot.",
}
"""What only the simulator knows of the bodies of one name, in an arena with several."""

JUDGED = {
    "reached": "1 on the step that reaches the goal in force.",
    "rule": "Which rule applied, counting from 0; -1 for none.",
    "reward": "What the learner gets for the step.",
    "punished": "1 when the rule that applied is negative, whether or not it is withheld.",
    "goals_reached": "How many goals the episode has reached so far.",
    "ended": "1 from the step that ends the episode.",
    "alive": "1 on every step up to and including the one that ends the episode.",
}
"""What the judge adds after each step. Rules can read `reached`; recordings hold them all."""
