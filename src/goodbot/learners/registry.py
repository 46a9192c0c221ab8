"""Every built-in learner by name, and the way from a name or a "FILE.py:CLASS" to its class.

There are two protocols. A `Learner` trains by a task's rules, and a `LiveLearner` is taught by a
trainer's presses. One name can stand for a class of each.
"""

import inspect
from typing import Any

from goodbot.errors import InputError, unknown
from goodbot.learners.base import Learner, PopulationLearner
from goodbot.learners.cma import Cma
from goodbot.learners.coach import Coach
from goodbot.learners.crbp import Crbp
from goodbot.learners.ga import Ga
from goodbot.learners.hybrid import Hybrid
from goodbot.learners.live import LiveLearner
from goodbot.learners.live_crbp import LiveCrbp
from goodbot.learners.live_rank_ga import LiveRankGa
from goodbot.learners.novelty import Novelty
from goodbot.learners.ppo import Ppo
from goodbot.learners.protoplans import Protoplans
from goodbot.learners.rank_ga import RankGa
from goodbot.learners.rehearsal.learner import Rehearsal
from goodbot.learners.tamer import Tamer
from goodbot.model import Model
from goodbot.plugins import load_from_file

LEARNERS: dict[str, tuple[type[Learner | LiveLearner], ...]] = {
    "cma": (Cma,),
    "rehearsal": (Rehearsal,),
    "crbp": (Crbp, LiveCrbp),
    "novelty": (Novelty,),
    "ga": (Ga,),
    "rank-ga": (RankGa, LiveRankGa),
    "ppo": (Ppo,),
    "hybrid": (Hybrid,),
    "protoplans": (Protoplans,),
    "tamer": (Tamer,),
    "coach": (Coach,),
}
"""The first of each protocol is its default."""


def training_learners() -> dict[str, type[Learner]]:
    """The built-in learners that `goodbot train` takes, by name."""
    return _built_in(Learner)


def live_learners() -> dict[str, type[LiveLearner]]:
    """The built-in learners that `goodbot teach` takes, by name."""
    return _built_in(LiveLearner)


def find_learner(given: str | type[Learner]) -> type[Learner]:
    """The class for training that a name, a "FILE.py:CLASS" or a class stands for."""
    kind = _find(given, Learner)
    base = PopulationLearner if issubclass(kind, PopulationLearner) else Learner
    _check_class(kind, base, base.Settings)
    return kind


def find_live_learner(given: str | type[LiveLearner]) -> type[LiveLearner]:
    """The class for lessons that a name, a "FILE.py:CLASS" or a class stands for."""
    kind = _find(given, LiveLearner)
    _check_class(kind, LiveLearner, Model)
    return kind


def _built_in(protocol: Any) -> dict[str, Any]:
    return {
        name: kind
        for name, kinds in LEARNERS.items()
        for kind in kinds
        if issubclass(kind, protocol)
    }


def _find(given: Any, protocol: Any) -> Any:
    kind, choices = given, _built_in(protocol)
    if isinstance(given, str):
        if given in LEARNERS:
            kind = choices.get(given, LEARNERS[given][0])
        elif ":" in given or given.endswith(".py"):
            kind = load_from_file(given)
        else:
            raise InputError(unknown("learner", given, choices) + ", or FILE.py:CLASS")
    if inspect.isclass(kind) and issubclass(kind, protocol):
        return kind
    if inspect.isclass(kind) and issubclass(kind, Learner | LiveLearner):
        use = (
            "a task's rules; use it with `goodbot train`"
            if issubclass(kind, Learner)
            else "a trainer's presses; use it with `goodbot teach`"
        )
        name = given if isinstance(given, str) else kind.__name__
        raise InputError(f"{name} learns from {use}, or choose one of {', '.join(choices)}")
    base = "PopulationLearner" if protocol is Learner else "LiveLearner"
    raise InputError(f"learner: expected a name or a subclass of goodbot.{base}, not {given!r:.80}")


def _check_class(kind: Any, base: type, settings: type) -> None:
    """Name the usual slips in writing a learner."""
    if inspect.isabstract(kind):
        missing = " and ".join(sorted(kind.__abstractmethods__))
        raise InputError(f"{kind.__name__}: this learner needs to define {missing}")
    if not (inspect.isclass(kind.Settings) and issubclass(kind.Settings, settings)):
        raise InputError(
            f"{kind.__name__}.Settings: write `class Settings(goodbot.{base.__name__}.Settings)`,"
            " with no decorator"
        )
    try:
        inspect.signature(kind).bind("problem", "settings")
    except TypeError:
        fix = (
            "keep the two arguments"
            if base is LiveLearner
            else "set it up in `begin(self)` instead"
        )
        raise InputError(
            f"{kind.__name__}.__init__: {fix}, and put your own arguments in a Settings class"
        ) from None
