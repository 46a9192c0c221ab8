"""Bouts between two contestants: one on the side of a task's robot, and one as its opponent."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot import signals
from goodbot.analysis.statistics import Interval, percent_interval
from goodbot.analysis.traces import from_start
from goodbot.brains import Brain
from goodbot.brains.fitting import brain_for
from goodbot.brains.scripted import Scripted
from goodbot.errors import InputError
from goodbot.sim.drivers import Driver, seat_of
from goodbot.sim.episodes import Episodes
from goodbot.sim.scoring import record
from goodbot.sim.seeds import derive_seed
from goodbot.sim.trace import Trace
from goodbot.tasks import Task
from goodbot.tasks.brain_plan import BrainPlan
from goodbot.tasks.formulas import signals_in
from goodbot.tasks.robot import Robot

REFEREE = "referee_"
"""Goes before the names of a game's own signals, so that no contestant's can take their place."""


class Contestant(NamedTuple):
    """A brain or a script in a match."""

    name: str
    brain: Brain | str
    """A brain, or the name of a script of `task` or of the game."""
    task: Task | None = None
    """The task that the brain was made for, whose robot, signals and state it plays with."""


class Tally(NamedTuple):
    """How some bouts ended, for one contestant."""

    wins: int
    draws: int
    losses: int

    @classmethod
    def of(cls, points: NDArray[np.floating]) -> "Tally":
        """The tally of whoever got these points, one number a bout."""
        wins, losses = int(np.count_nonzero(points > 0)), int(np.count_nonzero(points < 0))
        return cls(wins, points.size - wins - losses, losses)

    @property
    def win_percent(self) -> Interval:
        """The percent of the bouts that it won, with Wilson's 95% interval."""
        return percent_interval(np.arange(sum(self)) < self.wins)


class Bout(NamedTuple):
    """The recording of one bout."""

    task: Task
    """Its arena and its bodies: `task.roster.pose_signals()` names their poses in the trace."""
    trace: Trace
    """One episode, as the home side saw it."""
    home: str
    """The contestant on the side of the task's robot."""
    away: str
    """The contestant on the side of its opponents."""
    points: float
    """Those of the home side."""

    @property
    def winner(self) -> str | None:
        """A contestant's name, or None for a draw."""
        return self.home if self.points > 0 else self.away if self.points < 0 else None


def opponents_in(game: Task) -> list[str]:
    """The `others` that a contestant takes over: opponents that self-play, or else all of them."""
    opponents = {name: other for name, other in game.others.items() if not other.teammate}
    return [name for name, other in opponents.items() if other.self_plays] or list(opponents)


class Entry:
    """A contestant in a game, with its own robot and signals, and the game's referee."""

    def __init__(self, game: Task, contestant: Contestant) -> None:
        self.game, self.name = game, contestant.name
        own, brain = contestant.task or game, contestant.brain
        self.script = brain if isinstance(brain, str) else None
        robot = in_place_of(game.robot, own.robot)
        self.has_own_robot = (robot, own.wiring) != (game.robot, game.wiring)
        """Without one, it drives whichever robot its side has."""
        self.scripts = game.scripts | own.scripts
        formulas = self.scripts[self.script] if self.script else own
        referee = referee_of(game)
        parts = referee | {
            "robot": robot,
            "wiring": own.wiring,
            "signals": formulas.signals | referee["signals"],
            "state": formulas.state | referee["state"],
            "brain": BrainPlan() if self.script else own.brain,
        }
        self.task = game.model_copy(update=parts)
        """The game with this contestant as its robot."""
        # The game's scripts need not suit this robot, since they never drive it.
        plain = {
            name: {"count": o.count, "teammate": o.teammate} for name, o in game.others.items()
        }
        content = self.task.model_dump(exclude={"scripts", "evaluation"}) | {"others": plain}
        place = f"{self.name} cannot play {game.name}"
        Task.parse(content, place)
        try:
            self.brain = (
                Scripted.of(self.scripts[brain], robot)
                if isinstance(brain, str)
                else brain_for(self.task, brain)
            )
            self.brain.decoding(robot)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None


class Pairing:
    """Two entries in one game, each on its side."""

    def __init__(self, home: Entry, away: Entry) -> None:
        self._home, self._away, game = home, away, home.game
        others, taken = dict(game.others), opponents_in(game)
        usual = game.robot.model_copy(update={"count": 1})
        for name, other in game.others.items():
            if name in taken and away.has_own_robot:
                robot, wiring = (
                    in_place_of(other.robot or usual, away.task.robot),
                    away.task.wiring,
                )
            elif other.robot or (other.teammate and not (other.script or other.brain)):
                continue
            else:
                robot, wiring = usual, game.wiring
            others[name] = other.model_copy(update={"robot": robot, "wiring": wiring})
        brought = {away.script: away.scripts[away.script]} if away.script else {}
        scripts = game.scripts | brought
        self.task = home.task.model_copy(update={"others": others, "scripts": scripts})
        driver = Driver(script=away.script) if away.script else Driver([away.brain], task=away.task)
        self._drivers = dict.fromkeys(taken, driver)
        for group in (each for each in self.task.roster.robots if each.name in taken):
            try:
                seat_of(self.task, home.brain, group, self._drivers)
            except InputError as error:
                raise InputError(
                    f"each contestant plays both sides, and {away.name} cannot drive the robot of"
                    f" {group.key}; to measure a brain in its own part, use `goodbot evaluate`."
                    f" The cause: {error.cause.removeprefix(f'{group.key}: ')}"
                ) from None

    def play(self, bouts: int, seed: int, threads: int | None = 1) -> NDArray[np.float32]:
        """(bouts, 3): the home side's points, and the x and y where its robot ended."""
        task, brain, arenas = self.task, self._home.brain, len(self.task.arenas)
        episodes = Episodes(
            task,
            brain,
            sums=[task.match.points],
            finals=["x", "y"],
            fresh=True,
            threads=threads,
            drivers=self._drivers,
        )
        # With a seed for each turn through the arenas, a bout can be recorded without the rest.
        turns = range(-(-bouts // arenas))
        seeds = np.array([derive_seed(derive_seed(seed, "bout", n)) for n in turns], np.uint32)
        genomes = np.tile(brain.genome, (len(seeds), 1))
        return episodes.run(genomes, arenas, task.episode.steps, seeds).reshape(-1, 3)[:bouts]

    def record(self, number: int, seed: int, names: list[str] | None = None) -> Bout:
        """One of the bouts that `play` plays, with every signal or with those named."""
        task, points = self.task, self.task.match.points
        turn, arena = divmod(number, len(task.arenas))

        def recorded(wanted: list[str] | None) -> Trace:
            return record(
                task,
                self._home.brain,
                starts=arena + 1,
                seed=derive_seed(seed, "bout", turn),
                signals=wanted,
                fresh=True,
                drivers=self._drivers,
            )

        trace, scored = recorded(names), recorded([points])
        values = (from_start(trace, name)[[arena]] for name in trace)
        return Bout(
            task.in_same_world({"arenas": [task.arenas[arena]]}, [task.layouts[arena]]),
            Trace(list(trace), values),
            home=self._home.name,
            away=self._away.name,
            points=float(scored[points][arena, scored["alive"][arena] > 0].sum(dtype=np.float64)),
        )


def in_place_of(usual: Robot, own: Robot) -> Robot:
    """A contestant's robot, with what the game decides for the side that it is on."""
    return own.model_copy(update={k: getattr(usual, k) for k in ("count", "color", "step_time")})


def referee_of(game: Task) -> dict[str, Any]:
    """The parts of a game that end a bout and decide it, with the signals that they read."""
    rules = game.rules
    if signals.JUDGED.keys().isdisjoint(signals_in(game.match.points)):
        # Rewards then only guide training, and may read sensors that a contestant lacks.
        last = max((n for n, rule in enumerate(rules.values(), 1) if rule.ends), default=0)
        rules = {
            name: rules[name].model_copy(update={"reward": 0.0}) for name in list(rules)[:last]
        }
    own, needed = game.own_formulas, set[str]()

    def prefixed(word: re.Match[str]) -> str:
        if word[0] not in own:
            return word[0]
        needed.add(word[0])
        return REFEREE + word[0]

    def renamed(formula: str) -> str:
        return re.sub(r"\b[^\W\d]\w*\b(?!\s*\()", prefixed, formula)

    def with_renamed(part: Any, *keys: str) -> Any:
        formulas = {key: getattr(part, key) for key in keys}
        return part.model_copy(
            update={key: renamed(text) for key, text in formulas.items() if isinstance(text, str)}
        )

    parts: dict[str, Any] = {
        "match": with_renamed(game.match, "points"),
        "rules": {name: with_renamed(rule, "when", "reward") for name, rule in rules.items()},
        "goals": {name: with_renamed(goal, "reached") for name, goal in game.goals.items()},
    }
    formulas: dict[str, str] = {}
    while waiting := needed - formulas.keys():
        formulas |= {name: renamed(own[name]) for name in waiting}
    return parts | {
        "signals": {REFEREE + name: formulas[name] for name in game.signals if name in needed},
        "state": {
            REFEREE + name: state.model_copy(update={"next": formulas[name]})
            for name, state in game.state.items()
            if name in needed
        },
    }
