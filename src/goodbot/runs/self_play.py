"""Self-play: any learner with generations, in seasons against a league of its champions."""

from dataclasses import replace
from typing import Any

import numpy as np

from goodbot.errors import InputError
from goodbot.learners.base import GenerationLearner, Learner
from goodbot.learners.league import League, self_playing
from goodbot.learners.problem import Problem
from goodbot.learners.registry import training_learners
from goodbot.runs.checkpoint import state_of

TITLE_BOUTS = 4
"""Times its `validation_starts` on which a challenger is compared with the run's learner."""


class SelfPlay(Learner):
    """Takes turns between the run's own learner and a challenger, a season at a time.

    The league is fixed during a season, and then the season's best brain joins it. The run's
    learner goes on from season to season. A challenger is a learner of the same kind that begins
    from nothing, so it finds other ways to play; after some seasons a new one takes its place. If
    it ends up the better of the two, the run's learner leaves its own search for the challenger's.
    The result is the champion that does best against the whole league.
    """

    needs = ()
    checkpointed = ("season", "own_seasons", "generations_played")

    def __init__(self, learner: Learner) -> None:
        self._kind = type(_able(learner))
        super().__init__(learner.problem, learner.settings)

    def begin(self) -> None:
        task = self.problem.task
        self._rules = task.self_play
        steps = min(self._rules.steps or task.episode.steps, task.episode.steps)
        self._game = task.model_copy(
            update={"episode": task.episode.model_copy(update={"steps": steps})}
        )
        self.main = self._kind(self._own_problem(), self.settings)
        self.season = self.own_seasons = self.generations_played = 0
        self.league = League.founded(self._own_problem(), self.random)
        self.league.members[-1] = self.best
        self.challenger: GenerationLearner | None = None
        self._face_league()

    def _own_problem(self, **changes: Any) -> Problem:
        """Each learner has one, since they face the league at different times."""
        return replace(self.problem, task=self._game, **changes)

    @property
    def _challenges(self) -> int:
        """The seasons that challengers have finished."""
        return self.season - self.own_seasons

    @property
    def _player(self) -> GenerationLearner:
        """The learner whose season it is."""
        is_due = self._challenges + 1 <= self._rules.challenges * self.own_seasons
        return self.challenger if is_due and self.challenger else self.main

    def _new_challenger(self) -> GenerationLearner:
        seed = self.problem.seed_for("challenger", self._challenges // self._rules.challenger_life)
        generations = self._rules.season * self._rules.challenger_life
        settings = self.settings.model_copy(update={"generations": generations})
        return self._kind(self._own_problem(seed=seed, start=None), settings)

    def _face_league(self) -> None:
        if self._rules.challenges and not self.challenger:
            self.challenger = self._new_challenger()
        self._player.problem.face(self.league.drivers())

    def advance(self) -> dict[str, float]:
        player, row = self._player, {"season": self.season + 1.0}
        generation, actions = player.generation, player.problem.actions
        figures = player.advance()
        self.generations_played += player.generation - generation
        # The league's bouts are left out: they would stretch the learning curve at a season's end.
        self.problem.actions += player.problem.actions - actions
        if player is self.main:
            self.best = player.best
            row |= figures
        if self.generations_played >= self._rules.season or player.progress >= 1:
            self._end_season(player)
        return row

    def _end_season(self, player: GenerationLearner) -> None:
        self.league.admit(player.best, self.main.best, self.problem.seed_for("bouts", self.season))
        # Its record was set against a league that is no more.
        player.best_score = None
        self.season, self.generations_played = self.season + 1, 0
        self.own_seasons += player is self.main
        if player is not self.main and self._challenges % self._rules.challenger_life == 0:
            self._retire(player)
        if self.main.progress < 1:
            self._face_league()
            return
        # Wins say nothing of a reward that the user gave in place of the rules.
        if not self.problem.reward:
            champions = self.league.members[::-1][: self.season]
            standings = self.league.standings(champions, self.problem.seed_for("standings"))
            self.best = champions[np.argmax(standings)]

    def _retire(self, challenger: GenerationLearner) -> None:
        """If it now scores more than the run's own learner, that goes on from where it is."""
        seed = self.problem.seed_for("title", self.season)
        starts = TITLE_BOUTS * challenger.settings.validation_starts
        own, its = challenger.problem.score([self.main.best, challenger.best], seed, starts)
        if its > own:
            self.main.restore(state_of(challenger) | {"generation": self.main.generation})
            self.best = self.main.best
        self.challenger = None

    @property
    def progress(self) -> float:
        return self.main.progress

    def unused_settings(self) -> dict[str, str]:
        return self.main.unused_settings()

    def state(self) -> dict[str, Any]:
        return super().state() | {
            "members": self.league.members,
            "hardness": self.league.hardness,
            "main": state_of(self.main),
            "challenger": self.challenger and state_of(self.challenger),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.league.members, self.league.hardness = state.pop("members"), state.pop("hardness")
        self.main.restore(state.pop("main"))
        of_challenger = state.pop("challenger")
        super().restore(state)
        if of_challenger:
            self.challenger = self._new_challenger()
            self.challenger.restore(of_challenger)
        self._face_league()


def _able(learner: Learner) -> GenerationLearner:
    """The learner, unless it cannot play in seasons."""
    key = f"others.{self_playing(learner.problem.task)[0]}"
    if not isinstance(learner, GenerationLearner):
        able = [n for n, kind in training_learners().items() if issubclass(kind, GenerationLearner)]
        raise InputError(
            f"{key} has no script or brain, so it is trained against by self-play, which needs a"
            f" learner with generations; use one of {', '.join(able)}, or set {key}.script or"
            f" {key}.brain"
        )
    if getattr(learner.settings, "criterion", None) is not None:
        raise InputError(
            "criterion: self-play has none, since its opponents keep getting better; leave it out,"
            f" or set {key}.script or {key}.brain"
        )
    return learner
