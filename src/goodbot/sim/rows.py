"""The rows that every body's band begins with. The genome and a task's own rows follow them."""

(
    # Integers that name the episode, and its random stream.
    SEED,
    START,
    KEY,
    # Constants, for stages that take a row where a task has none.
    ZERO,
    ONE,
    # The pose, with the heading as a unit vector so that no stage needs trigonometry.
    X,
    Y,
    COS,
    SIN,
    # The pose before the move that is being checked against the walls.
    LAST_X,
    LAST_Y,
    LAST_COS,
    LAST_SIN,
    # What the brain or a reflex asks of the motors, and what that means for the robot.
    MOTOR_A,
    MOTOR_B,
    SPEED,
    TURN,
    MOVING,
    # The direction of the wall that was met, in the robot's frame; both 0 when none was.
    WALL_AHEAD,
    WALL_LEFT,
    GOAL,
    REACHED,
    # 0 while an episode is being set up.
    STARTED,
    # The ray that is being cast: origin, unit direction, and how far it gets.
    RAY_X,
    RAY_Y,
    RAY_COS,
    RAY_SIN,
    RAY_LENGTH,
    # The rest are used only among other bodies. A velocity is meters and radians a second.
    DRIVE_X,
    DRIVE_Y,
    DRIVE_TURN,
    SLIP_X,
    SLIP_Y,
    SLIP_TURN,
    # The most slip that the floor can take away in a part of the step.
    GRIP,
    # The directions of the wall and of the two bodies met last in this step; a bit for each kind.
    WALL_X,
    WALL_Y,
    TOUCH_X,
    TOUCH_Y,
    EARLIER_X,
    EARLIER_Y,
    TOUCHES,
    # Eight rows of what each wheel or foot has taken away so far. See `stages/floor.py`.
    HELD,
) = range(43)
GENOME = HELD + 8

NAMED = {
    "x": X,
    "y": Y,
    "speed": SPEED,
    "turn": TURN,
    "moving": MOVING,
    "goal": GOAL,
    "reached": REACHED,
    "episode.seed": SEED,
    "episode.start": START,
    "episode.key": KEY,
    "episode.started": STARTED,
    "heading.cos": COS,
    "heading.sin": SIN,
}
