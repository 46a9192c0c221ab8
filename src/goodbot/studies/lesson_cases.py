"""Who teaches what, and where, in each part of the lessons study.

About a third of the kinds of trainer, of the tricks and of the rooms are set aside: 6 of 19, 9 of
27 and 4 of 13. Tune a learner on the other parts only.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from goodbot.sim.seeds import generator
from goodbot.tasks import Task, load_task


class Case(NamedTuple):
    """A kind of simulated trainer that teaches a trick in a room."""

    kind: str
    trick: str
    room: str


def _crossed(kinds: list[str], rooms_of: dict[str, list[str]]) -> list[Case]:
    """Every kind with every trick. The kinds take a trick's rooms in turn."""
    return [
        Case(kind, trick, rooms[(row + column) % len(rooms)])
        for row, kind in enumerate(kinds)
        for column, (trick, rooms) in enumerate(rooms_of.items())
    ]


_PLAYGROUND_TRICKS = (
    *("stay-on-black", "circle-light", "spin-on-black", "stop-at-light", "hide"),
    *("follow-line", "follow-wall", "face-light", "spin-in-corner", "roam"),
)

PARTS = {
    "playground": [
        *(Case("plain", trick, "playground") for trick in _PLAYGROUND_TRICKS),
        *(Case("plain", trick, "color-floor") for trick in ("stay-on-white", "stay-on-black")),
    ],
    "tuning": _crossed(
        ["plain", "shaping", "coaching", "critical", "gentle", "weary"],
        {
            "stop-at-light": ["hall", "pillar"],
            "stay-on-black": ["playground", "pillar"],
            "spin-in-corner": ["square", "hall"],
            "hide": ["playground", "pillar"],
            "spin-on-black": ["hall", "playground"],
            "circle-light": ["square", "playground"],
            "stay-on-white": ["square"],
            "follow-wall": ["hall", "square"],
        },
    )
    + _crossed(
        ["cheerful", "emphatic", "distracted"],
        {
            trick: ["studio", "gym"]
            for trick in ("spin-at-light", "stop-on-disc", "stop-in-corner", "back-along-wall")
        },
    )
    + [
        Case("eager", "stay-on-mat", "den"),
        Case("eager", "stop-by-wall", "kitchen"),
        Case("eager", "circle-disc", "workshop"),
        Case("exacting", "stop-in-middle", "den"),
        Case("exacting", "stay-on-mat", "kitchen"),
        Case("exacting", "drive-on-black", "workshop"),
        Case("weaning", "circle-disc", "den"),
        Case("weaning", "spin-in-dark", "kitchen"),
        Case("weaning", "stop-in-middle", "workshop"),
        Case("easygoing", "stop-by-wall", "den"),
        Case("easygoing", "drive-on-black", "kitchen"),
        Case("easygoing", "spin-in-dark", "workshop"),
    ],
    # Each kind teaches in three rooms, and each trick is taught by two kinds in two rooms.
    "set-aside": [
        Case("guiding", "stop-on-line", "classroom"),
        Case("guiding", "lap-room", "garage"),
        Case("guiding", "spin-in-middle", "bedroom"),
        Case("sparing", "stay-in-ring", "garage"),
        Case("sparing", "sleep-in-corner", "bedroom"),
        Case("sparing", "circle-box", "library"),
        Case("playful", "circle-box", "classroom"),
        Case("playful", "stop-on-line", "garage"),
        Case("playful", "spin-on-mat", "bedroom"),
        Case("stern", "stay-near-light", "classroom"),
        Case("stern", "sleep-in-corner", "garage"),
        Case("stern", "back-around-light", "library"),
        Case("hesitant", "stay-in-ring", "classroom"),
        Case("hesitant", "lap-room", "bedroom"),
        Case("hesitant", "spin-on-mat", "library"),
        Case("encouraging", "back-around-light", "garage"),
        Case("encouraging", "stay-near-light", "bedroom"),
        Case("encouraging", "spin-in-middle", "library"),
    ],
}
"""The cases of each part."""

_IN_ANY_ROOM = "spin-in-middle", "sleep-in-corner", "stay-near-light", "back-around-light"
ROUTINE_ROOMS = {
    "attic": (*_IN_ANY_ROOM, "circle-box", "stop-on-line", "stay-in-ring"),
    "porch": (*_IN_ANY_ROOM, "lap-room", "stop-on-line", "stay-in-ring"),
    "lobby": (*_IN_ANY_ROOM, "circle-box", "spin-on-mat"),
    "nursery": (*_IN_ANY_ROOM, "lap-room", "spin-on-mat"),
}
"""Rooms that are kept for judging routines, and the set-aside tricks that each has the things for.
Never tune in them."""


def drawn_routine(kind: str, number: int) -> tuple[str, list[str]]:
    """The room and the three tricks of a kind of trainer's lesson. It takes the rooms in turn."""
    room = list(ROUTINE_ROOMS)[number % len(ROUTINE_ROOMS)]
    tricks = generator(number, "routine", kind).choice(ROUTINE_ROOMS[room], 3, replace=False)
    return room, tricks.tolist()


@cache
def room_task(room: str) -> Task:
    """The playground's robot in one of the study's rooms, or else a built-in task."""
    rooms = tomllib.loads(Path(__file__).with_name("lesson_rooms.toml").read_text("utf-8"))
    if room not in rooms:
        return load_task(room)
    playground = load_task("playground").model_dump(exclude_unset=True)
    return Task.parse(playground | {"name": room, "arenas": [rooms[room]]}, room)
