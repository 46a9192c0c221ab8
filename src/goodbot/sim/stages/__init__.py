"""Every stage. A stage's number is its place in this import order."""

from goodbot.sim.stages import (  # noqa: F401
    arithmetic,
    bodies,
    collisions,
    cones,
    control,
    course,
    episode,
    functions,
    motion,
    neighbors,
    network,
    pairs,
    pushing,
    rays,
    recall,
    sensors,
    sights,
    sliding,
    strips,
)
