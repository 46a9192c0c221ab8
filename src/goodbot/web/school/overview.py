"""What the teacher's screen shows: who is in the class, and a tile with each one's robot."""

from goodbot.web import rooms
from goodbot.web.channel import Channel
from goodbot.web.classroom import Guest
from goodbot.web.school.desk import Desk
from goodbot.web.school.school_class import SchoolClass
from goodbot.web.updates import Parts, Viewer

NEW_TILES = 2
"""In one update. Each begins with its whole trail, and thirty at once would hold up presses."""
_NOT_ON_A_TILE = "brain", "chart", "cues", "activity"


class Tiles:
    """What one screen has been told of each open lesson."""

    def __init__(self, school: SchoolClass) -> None:
        self._school = school
        self._viewers: dict[Channel, Viewer] = {}

    def news(self) -> dict[int, Parts]:
        """What has changed, by the student's number. A lesson that is busy is left for later."""
        numbers = {desk.channel: n for n, desk in self._school.desks.items() if desk.channel}
        self._viewers = {each: viewer for each, viewer in self._viewers.items() if each in numbers}
        for channel in [each for each in numbers if each not in self._viewers][:NEW_TILES]:
            self._viewers[channel] = Viewer(channel.updates, Guest(spectator=True))
        return {
            numbers[channel]: {k: v for k, v in news.items() if k not in _NOT_ON_A_TILE}
            for channel, viewer in self._viewers.items()
            if not channel.classroom.lock.locked() and (news := viewer.news())
        }


def describe_class(school: SchoolClass) -> Parts:
    """The class's code and switches, and what each student is doing."""
    places = school.queue.places()
    return {
        **school.roster.record.model_dump(include={"code", "is_open", "is_held"}),
        "students": [
            _describe_desk(desk) | {"place": places.get(number)}
            for number, desk in school.desks.items()
        ],
    }


def _describe_desk(desk: Desk) -> Parts:
    guests = desk.channel.classroom.guests if desk.channel else set()
    work = desk.view and desk.workspace.work(desk.view.work)
    return {
        "number": desk.student.number,
        "name": desk.student.name,
        "is_open": bool(work),
        "is_watching": any(not guest.spectator for guest in guests),
        "job": work and rooms.JOBS.get(work.job),
        "is_beginning": desk.is_beginning,
        "trained": desk.progress(desk.training).share if desk.training else None,
    }
