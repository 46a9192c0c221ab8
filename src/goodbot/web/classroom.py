"""A lesson in real time: its clock, and who is watching."""

import asyncio
import math
import time
from collections import deque
from typing import Literal, NamedTuple

from goodbot.errors import InputError
from goodbot.lessons.lesson import Lesson
from goodbot.tasks.drives import Motors
from goodbot.web.limits import TimeShare

FRAME = 1 / 30
"""Seconds between two updates of the pages."""
LEAD_TIMEOUT = 0.6
"""Seconds after its last word that a page loses the motors."""
MEMORY = 15.0
"""Seconds for which it is known what the lesson's clock showed."""
LONGEST_GAP = 0.5
"""Seconds between two frames that the lesson still makes up for."""
MARK_PERIOD = 1.0
SAVE_PERIOD = 30.0

Mode = Literal["teach", "play", "replay"]


class Guest:
    """One open page."""

    def __init__(self, owner: str | None = None, *, spectator: bool = False) -> None:
        self.owner = owner
        """The name of a phone. The lesson's own page has none, in however many tabs."""
        self.spectator = spectator
        """Whether it only looks on, as a projector does."""
        self.stale = asyncio.Event()
        """Set when there is news. A page that reads slowly misses frames; nothing piles up."""
        self.stale.set()

    @property
    def remote(self) -> bool:
        """Whether it is a phone's remote, which does not show the robot."""
        return self.owner is not None


class Moment(NamedTuple):
    """The state of the lesson's clock at one time."""

    real: float
    """Seconds of `time.monotonic`."""
    clock: float
    pace: float
    paused: bool


class Classroom:
    """Runs a lesson against the wall clock for as long as someone watches.

    `mode` says what its pages are for. `taught` is for playing a brain that learned from a trainer
    and not from the task's rules: what it was taught, or "" if that is not known.
    """

    def __init__(self, lesson: Lesson, mode: Mode = "teach", taught: str | None = None) -> None:
        self.lesson, self.mode, self.taught = lesson, mode, taught
        self.guests: set[Guest] = set()
        self.clock = lesson.time
        """The lesson's second now. The lesson itself is up to one step ahead."""
        self.pace = 1.0
        self.paused = True
        self.fault: str | None = None
        self.held = False
        """Whether a teacher has paused it, so that its own pages can do nothing."""
        self.frame = FRAME
        self.longest = math.inf
        """The lesson's second at which it stops for good."""
        self.most_keeps = math.inf
        self.time_share = TimeShare(1)
        """Past this, the lesson slows and its commands wait. Alone, it has a whole core."""
        self.lock = asyncio.Lock()
        """Held to read or change the lesson, since its slow work is done on another thread."""
        self.arena = 0
        """Which of the task's arenas is played."""
        self.cuts = 0
        """How often the lesson has gone to another moment or arena."""
        self.scored_from = 0
        """The first step whose outcome is shown. What came before was another driver's doing."""
        self._task = lesson.task
        self._moments = deque([self._now()])
        # A lesson can stop while it is led, and then nobody is holding the keys any more.
        self._led_until = math.inf if lesson.trainer else 0.0
        self._led_at = -1
        self._reconnecting = self._ran_before_hold = False

    def enter(self, guest: Guest) -> None:
        """A page has opened."""
        self.guests.add(guest)

    def leave(self, guest: Guest) -> None:
        """A page has closed or fallen silent."""
        self.guests.discard(guest)
        if not self._is_watched:
            self.pause()

    @property
    def _is_watched(self) -> bool:
        """A simulated robot can be seen only on the big page; a real one is in the room."""
        trainers = (guest for guest in self.guests if not guest.spectator)
        return any(self.lesson.body or not guest.remote for guest in trainers)

    def announce(self) -> None:
        """Have every page brought up to date."""
        for guest in self.guests:
            guest.stale.set()

    # The clock

    async def keep_time(self) -> None:
        """Run the lesson against the wall clock, until cancelled."""
        before = marked = saved = time.monotonic()
        while True:
            await asyncio.sleep(self._until_next_frame())
            await self.time_share.rest()
            async with self.lock:
                now = time.monotonic()
                try:
                    with self.time_share.counting():
                        self._take_frame(now, now - before)
                    if now - marked > MARK_PERIOD:
                        marked = now
                        self.lesson.mark()
                    if now - saved > SAVE_PERIOD and self.lesson.folder:
                        saved = now
                        await asyncio.to_thread(self.lesson.save)
                except InputError as error:
                    self.fault = str(error)
                    self.pause()
            before = now
            self._moments.append(self._now())
            while self._moments[1].real < now - MEMORY:
                self._moments.popleft()
            self.announce()

    def _take_frame(self, now: float, elapsed: float) -> None:
        # However short a tap on an arrow is, it gets one step.
        if now > self._led_until and (self.paused or self.lesson.steps > self._led_at):
            self.lesson.release()
            self._led_until = math.inf
        if not self._is_watched:
            # The pointer has gone with its page.
            self.lesson.guide(None)
        if not self.paused and self.is_spent:
            remedy = "Begin another" if self.mode == "teach" else "Open it again to start afresh"
            raise InputError(
                f"Its clock has reached {self.longest / 60:g} minutes, which is the most. {remedy}."
            )
        if not self.paused:
            # After a longer gap, such as a laptop's sleep, go on from where we were.
            self.pass_time(min(elapsed, LONGEST_GAP) * self.pace)

    def _until_next_frame(self) -> float:
        """A real robot's steps are taken on time, not at the next frame."""
        if self.lesson.body and not self.paused:
            return min(self.frame, max(0.001, self.lesson.time - self.clock))
        return self.frame

    def pass_time(self, seconds: float) -> None:
        """Move the clock on, as far as the learner's background work lets the lesson follow."""
        lesson = self.lesson
        self.clock += seconds
        due = math.ceil(self.clock / lesson.step_time) - lesson.steps
        if self.mode == "replay":
            due = min(due, round(lesson.length / lesson.step_time) - lesson.steps)
        lesson.run(min(due, 1) if lesson.body else due, wait=False)
        self.clock = min(self.clock, lesson.time)
        if self.over:
            self.pause()

    def _now(self) -> Moment:
        return Moment(time.monotonic(), self.clock, self.pace, self.paused)

    def moment_at(self, real: float | None) -> Moment | None:
        """The clock at a recent time of `time.monotonic`, or now. None if that is not known."""
        if real is not None and real > time.monotonic() + 1:
            return None  # It is from before this computer was restarted.
        if real is None or real >= self._moments[-1].real:
            return self._now()
        return next((moment for moment in reversed(self._moments) if moment.real <= real), None)

    @property
    def is_spent(self) -> bool:
        """Whether it has run for as long as it may."""
        return self.clock >= self.longest

    @property
    def over(self) -> bool:
        """Whether a replay has come to its end."""
        return self.mode == "replay" and self.clock >= self.lesson.length

    def pause(self) -> None:
        """Stop the clock, and a real robot's motors."""
        self.paused = True
        if self.lesson.body and not self._reconnecting:
            self.lesson.body.stop()

    def hold(self, held: bool) -> None:
        """Pause for a teacher, or let it carry on as it was."""
        if held and not self.held:
            self._ran_before_hold = not self.paused
            self.pause()
        elif self.held and not held:
            self.paused = not (self._ran_before_hold and self._is_watched)
        self.held = held

    async def go_on(self) -> None:
        """Start the clock, after looking again for a real robot that was lost."""
        if not self._is_watched:
            raise InputError("Open the lesson's page first, so that someone can see the robot.")
        if self._reconnecting:
            raise InputError("Still looking for the robot.")
        if self.fault and self.lesson.body:
            self._reconnecting = True
            try:
                await asyncio.to_thread(self.lesson.body.reconnect)
            finally:
                self._reconnecting = False
        if self.over:
            self.seek(0)
        self.fault, self.paused = None, not self._is_watched

    def seek(self, seconds: float) -> None:
        """Go to a second of a replay."""
        self.lesson.seek(seconds)
        self._cut()

    def choose_arena(self, number: int) -> None:
        """Begin to play again, in another of the task's arenas."""
        arenas = self._task.model_dump(exclude_unset=True)["arenas"]
        if number >= len(arenas):
            raise InputError(f"This task has {len(arenas)} arenas.")
        # The others stay in the task, since its rules may name their regions.
        task = self._task.changed({"arenas": arenas[number:] + arenas[:number]})
        before = self.lesson
        self.lesson = Lesson(task, type(before.learner), before.header.seed, start=before.start)
        self.arena, self._led_at = number, -1
        self._cut()

    def _cut(self) -> None:
        self.clock = self.lesson.time
        self.cuts += 1

    # Leading

    def lead(self, motors: Motors, teach: bool) -> None:
        """Hold the motors for a moment, or until `release`."""
        if self.lesson.leading is None:
            self._led_at = self.lesson.steps
        self._led_until = time.monotonic() + LEAD_TIMEOUT
        self.lesson.lead(motors, teach)

    def release(self) -> None:
        """Let go of the motors, once they have been held for a step."""
        self._led_until = 0.0
