"""Stand-ins for a learner in lessons where nothing is learned: `goodbot play`, and replays."""

from typing import Any

from goodbot.brains import Brain, blank_brain
from goodbot.learners.live import HOLD, Belief, LiveLearner, Press, Setup
from goodbot.learners.live_route import Route, on_own_clock
from goodbot.lessons.events import MAX_STEPS, Believed, Learned
from goodbot.tasks.drives import Motors


class Player(LiveLearner):
    """Runs the brain that it starts from. Without one, the robot waits to be driven."""

    needs = ()
    period = MAX_STEPS

    def __init__(self, setup: Setup, settings: Any) -> None:
        super().__init__(setup, settings)
        self._brain = setup.start

    def tick(self, result: Any) -> Brain | Motors:
        if self._brain and Route.made(self._brain):
            return on_own_clock(self._brain)
        return self._brain or (0.0, 0.0)

    def hear(self, press: Press) -> None:
        pass

    def forget(self, press: Press) -> None:
        pass

    def best(self) -> Brain:
        return self._brain or blank_brain(self.task)

    def is_trying(self) -> bool:
        return False


class Playback(Player):
    """Says in a replay what the log says that the learner had learned and believed."""

    _believed = Believed(step=0)
    _achieved: str | None = None
    _hold = HOLD

    def show(self, event: Believed | Learned) -> None:
        """Move on to what the log says next."""
        if isinstance(event, Believed):
            self._believed = event
        else:
            self._brain, self._achieved, self._hold = event.brain, event.achieved, event.seconds

    def belief(self) -> Belief | None:
        words = self._believed.words
        return None if words is None else Belief(words, self._believed.certainty)

    def is_trying(self) -> bool:
        return self._believed.trying

    def nothing_fits(self) -> bool:
        return self._believed.nothing_fits

    def achieved(self) -> str | None:
        return self._achieved

    def hold(self) -> float:
        return self._hold
