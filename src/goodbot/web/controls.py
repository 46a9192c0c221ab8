"""What the pages' commands do to a classroom, and who may give which."""

import asyncio
import time
from collections import Counter
from typing import Any

from goodbot.brains.tricks import LONGEST_ROUTINE
from goodbot.errors import InputError, unknown
from goodbot.lessons import events
from goodbot.lessons.folder import kept_name
from goodbot.web import commands
from goodbot.web.bouts import Bouts
from goodbot.web.classroom import Classroom, Guest
from goodbot.web.steering import motors_for

LAG = 0.07
"""Seconds that a page runs behind the clock, so that it always has a step to glide to."""
TOO_LATE = 3.0
"""Seconds after which its page has given up on any command but a press."""
FROZEN = 5.0
"""The most real seconds by which the picture that someone pressed at can have been behind."""
HELD = "Your teacher has paused everyone."

_DRIVING = {"pause", "pace", "lead", "release", "place", "guide", "cue"}
_ALLOWED = {
    "teach": _DRIVING | {"press", "answer", "undo", "keep", "begin", "rename", "chain", "delete"},
    "play": _DRIVING | {"arena", "driver", "opponent"},
    "replay": {"pause", "pace", "seek"},
}
_ALLOWED_REMOTE = {"pause", "press", "answer", "undo", "cue"}
_SLOW = {"undo", "keep", "begin", "chain", "delete", "seek", "arena", "opponent"}
"""These are carried out on another thread, so that no other lesson waits for them."""


class Controls:
    """Carries out commands, and keeps count of what each person has done."""

    def __init__(self, classroom: Classroom) -> None:
        self._classroom = classroom
        self._heard: set[tuple[str | None, float | None, int]] = set()
        """Each counted press: its owner, when it was made, and its id. A browser's clock ticks a
        millisecond or more at a time, and ids begin anew on each page, so neither is enough."""
        self._tallied: tuple[int, list[events.Act]] = 0, []
        self._presses = Counter[tuple[str | None, int]]()
        self._last_acts: dict[str | None, events.Act] = {}

    async def obey(self, guest: Guest, command: commands.Command) -> dict[str, Any]:
        """Carry out a command and give the reply. What it changed is in the log by then."""
        classroom = self._classroom
        async with classroom.lock:
            if command.type in _SLOW:
                reply = await asyncio.to_thread(self._check_and_carry_out, guest, command)
            else:
                reply = self._check_and_carry_out(guest, command)
            reply |= self.counts(guest)
        steers = isinstance(command, commands.Lead) and classroom.paused and not classroom.fault
        if steers or (isinstance(command, commands.Pause) and not command.paused):
            # Looking for a real robot takes seconds, and meanwhile the pages need their news.
            await classroom.go_on()
        return reply

    def _check_and_carry_out(self, guest: Guest, command: commands.Command) -> dict[str, Any]:
        with self._classroom.time_share.counting():
            self._check(guest, command)
            return self._carry_out(guest, command)

    def _carry_out(self, guest: Guest, command: commands.Command) -> dict[str, Any]:
        classroom, lesson = self._classroom, self._classroom.lesson
        reply: dict[str, Any] = {}
        match command:
            case commands.Press():
                self._press(guest, command)
            case commands.Pause(paused=True):
                classroom.pause()
            case commands.Pace():
                classroom.pace = command.pace
            case commands.Lead():
                pace = classroom.pace if isinstance(classroom, Bouts) else None
                motors = motors_for(lesson.task.robot, command.forward, command.left, pace)
                classroom.lead(motors, command.teach)
            case commands.Plain(type="release"):
                classroom.release()
            case commands.Place():
                lesson.place(
                    command.x, command.y, command.heading, command.teach, body=command.body
                )
                classroom.clock = lesson.time
            case commands.Guide():
                lesson.guide(command.to)
            case commands.ChooseDriver() if isinstance(classroom, Bouts):
                classroom.choose_driver(command.by_hand)
            case commands.ChooseOpponent() if isinstance(classroom, Bouts):
                classroom.choose_opponent(command.name)
            case commands.Answer():
                lesson.answer(command.yes, owner=guest.owner)
            case commands.Plain(type="undo"):
                reply["undone"] = _called(lesson.undo(owner=guest.owner))
            case commands.Plain(type="keep"):
                lesson.keep()
                reply["file"] = kept_name(len(lesson.kept))
            case commands.Name(type="cue"):
                lesson.cue(command.name)
            case commands.Name(type="delete"):
                lesson.delete(command.name)
            case commands.Name():
                lesson.rename(command.name)
            case commands.Begin():
                lesson.trick_set.check_new(command.name)
                lesson.cue(command.name, command.route)
            case commands.Chain():
                lesson.chain(command.name, command.tricks)
                lesson.cue(command.name)
            case commands.Seek():
                classroom.seek(command.time)
            case commands.ChooseArena():
                classroom.choose_arena(command.number)
        return reply

    def _check(self, guest: Guest, command: commands.Command) -> None:
        lesson = self._classroom.lesson
        allowed = _ALLOWED[self._classroom.mode]
        if guest.remote:
            allowed = allowed & _ALLOWED_REMOTE
        if guest.spectator or command.type not in allowed:
            raise InputError(f"This page cannot {command.type}.")
        if self._classroom.held and command.type not in ("press", "release"):
            raise InputError(HELD)
        is_late = command.made is not None and time.monotonic() - command.made > TOO_LATE
        # Letting go of the motors is right however late it comes.
        if is_late and command.type not in ("press", "release"):
            raise InputError("That came too late, and was not done.")
        match command:
            case commands.Plain(type="keep") if not lesson.taught:
                raise InputError("There is nothing to keep yet. Teach it something first.")
            case commands.Plain(type="keep") if len(lesson.kept) >= self._classroom.most_keeps:
                raise InputError(f"A lesson here holds {len(lesson.kept)} Keeps. Begin another.")
            case commands.Pace() if lesson.body:
                raise InputError("A real robot runs at its own speed.")
            case commands.Name(type="cue") if command.name not in lesson.trick_set.cues:
                raise InputError(unknown("trick", command.name, lesson.trick_set.cues))
            case commands.Chain() if len(command.tricks) > LONGEST_ROUTINE:
                raise InputError(f"A routine holds at most {LONGEST_ROUTINE} tricks.")
            case commands.Chain():
                # Only the routine in force is changed, so a new one cannot wipe out another.
                lesson.trick_set.check_new(command.name, own=lesson.routine)
            case commands.Answer() if command.question != getattr(lesson.question, "words", None):
                raise InputError("The robot is no longer asking that.")

    def _press(self, guest: Guest, press: commands.Press) -> None:
        """Count a press once, at the moment that it was made, however late or often it arrives."""
        lesson = self._classroom.lesson
        identity = guest.owner, press.made, press.id
        if identity in self._heard:
            return
        moment = self._classroom.moment_at(press.made)
        if not moment:
            raise InputError("A press came too late, and did not count.")
        if self._classroom.held and moment.paused:
            raise InputError(HELD)
        if not moment.clock:
            raise InputError("Start the lesson first.")
        if lesson.body:
            seen = moment.clock
        elif press.seen is None:
            seen = moment.clock - (0 if moment.paused else LAG * moment.pace)
        else:
            seen = max(press.seen, moment.clock - FROZEN * moment.pace)
        lesson.press(press.value, max(seen, 0), moment.pace, owner=guest.owner)
        if press.made is not None:
            self._heard.add(identity)

    def counts(self, guest: Guest) -> dict[str, Any]:
        """A phone's own presses, or else everyone's; and what the guest's Undo would take back."""
        lesson = self._classroom.lesson
        if self._tallied != (tallied := (len(lesson.acts), lesson.acts[-1:])):
            self._tallied, self._last_acts = tallied, {act.owner: act for act in lesson.acts}
            presses = (act for act in lesson.acts if isinstance(act, events.Pressed))
            self._presses = Counter((press.owner, press.value) for press in presses)
        rewards, punishments = lesson.rewards, len(lesson.presses) - lesson.rewards
        if guest.remote:
            rewards, punishments = self._presses[guest.owner, 1], self._presses[guest.owner, -1]
        undoable = _called(self._last_acts.get(guest.owner))
        return {"rewards": rewards, "punishments": punishments, "undoable": undoable}


def _called(act: events.Act | None) -> str | None:
    """The page's word for an act."""
    if isinstance(act, events.Pressed):
        return "Good" if act.value > 0 else "Bad"
    words = {"place": "move", "keep": "Keep", "delete": "Delete"}
    return words.get(act.event, act.event) if act else None
