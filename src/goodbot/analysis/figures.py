"""The figures of an evaluation, and their words for a table. `evaluation.py` measures them."""

from typing import NamedTuple, Self

from goodbot.analysis.bouts import Tally
from goodbot.analysis.statistics import rounded
from goodbot.analysis.travels import IDLE, ending_in_words

_WORDS = {
    "score": ("Score", None),
    "untrained_score": ("Score of an untrained brain", None),
    "punished_percent": ("Steps punished", "{:.1f}%"),
    "reached_percent": ("Goal reached", "{:.1f}%"),
    "steps_to_goal": ("Steps to goal", "{:,.1f}"),
    "finished_percent": ("Lap finished", "{:.1f}%"),
    "lap_time": ("Lap time", "{:,.2f} s"),
    "distance": ("Distance an episode", "{:,.2f} m"),
    "farthest": ("Farthest from its start", "{:,.2f} m"),
}
"""The label and the form of each figure, in the order of a table."""


class Row(NamedTuple):
    """One figure of an `Evaluation`, ready for a table."""

    key: str
    label: str
    value: float
    text: str


class Evaluation(NamedTuple):
    """How well a brain does, and what it does. A figure is None where the task has no such thing.

    The goal that counts is one that ends the episode or, if none does, the first. A brain that
    learned by playing itself is measured against the task's scripts, by its bouts and its score.
    """

    score: float | None
    """The mean reward of an episode, times the task's starts: comparable to a training score."""
    punished_percent: float | None
    """The share of steps with a negative reward, other than rounding: under 0.00001 in size."""
    steps_to_goal: float | None
    """The mean steps to the goal. A miss counts as one more than the steps allowed."""
    reached_percent: float | None
    """The share of those starts from which the goal was reached in time."""
    untrained_score: float | None = None
    """The mean score of brains with random genomes."""
    distance: float | None = None
    """The mean length of an episode's path, in meters."""
    farthest: float | None = None
    """The mean of the farthest that the robot got from its start, in meters."""
    endings: dict[str, float] | None = None
    """The percent of episodes that "reached GOAL" or were "ended by RULE". The rest ran out of
    time, and are named for their second half: "still under way", "circling", "rocking" or
    "standing still"."""
    idle_percent: float | None = None
    """The last three of those together."""
    finished_percent: float | None = None
    """The share of starts from which the robot finished a lap of the course."""
    lap_time: float | None = None
    """The median seconds of such a lap."""
    robustness: dict[str, float] | None = None
    """The score on the same starts with a robot that differs, by how: "motors 20% slower"."""
    win_percent: float | None = None
    """The share of bouts that it won, against all of the task's scripts together."""
    wins: dict[str, int] | None = None
    """The bouts that it won, by the script that it played."""
    draws: dict[str, int] | None = None
    """The bouts that it drew, likewise."""
    losses: dict[str, int] | None = None
    """The bouts that it lost, likewise."""
    measures: dict[str, float] | None = None
    """The mean of each of the task's `evaluation.measures`."""

    @property
    def tallies(self) -> dict[str, Tally]:
        """Its wins, draws and losses together, by the script that it played."""
        counts = [self.wins or {}, self.draws or {}, self.losses or {}]
        return {name: Tally(*(int(each[name]) for each in counts)) for name in counts[0]}

    def rows(self) -> list[Row]:
        """The figures that there are, in words, apart from `robustness`."""
        figures = [_own_row(name, value) for name, value in (self.measures or {}).items()]
        figures += [
            Row("wins", f"Against {name}", wins, f"{wins:,} won, {draws:,} drawn, {losses:,} lost")
            for name, (wins, draws, losses) in self.tallies.items()
        ]
        figures += [
            Row(key, label, value, form.format(value) if form else score_text(value))
            for key, (label, form) in _WORDS.items()
            if (value := getattr(self, key)) is not None
        ]
        return figures + [
            Row("endings", f"Episodes: {ending_in_words(words)}", share, f"{share:.1f}%")
            for words, share in (self.endings or {}).items()
        ]

    def without_scores(self) -> Self:
        """Only what the robot did, for a brain that was not trained to please its judge."""
        return self._replace(
            score=None, untrained_score=None, punished_percent=None, robustness=None
        )

    @property
    def verdict(self) -> str | None:
        """What a reader of the score must also know, if anything."""
        remarks = []
        if self.endings and self.idle_percent and self.idle_percent >= 50:
            *others, last = (words for words in self.endings if words in IDLE)
            how = f"{', '.join(others)} or {last}" if others else last
            remarks.append(f"It ends up {how} in {self.idle_percent:.0f}% of episodes.")
        if self.reached_percent == 0:
            remarks.append("It never reaches its goal.")
        if self.win_percent == 0:
            remarks.append("It never wins.")
        if self.finished_percent == 0:
            remarks.append("It never finishes a lap.")
        if no_better_than_untrained(self):
            remarks.append("It scores no better than an untrained brain.")
        return " ".join(remarks) or None


def score_text(score: float) -> str:
    """A score for a table. Rewards have any scale, so a small one keeps its digits."""
    return rounded(score) if 0 < abs(score) < 1 else f"{score:z,.1f}"


def no_better_than_untrained(result: Evaluation) -> bool:
    """Whether it has a score, and random brains score as much."""
    score, untrained = result.score, result.untrained_score
    return score is not None and untrained is not None and score <= untrained


def _own_row(name: str, value: float) -> Row:
    words = name.removesuffix("_percent").replace("_", " ")
    text = f"{value:.1f}%" if name.endswith("_percent") else rounded(value)
    return Row("measures", words[0].upper() + words[1:], value, text)
