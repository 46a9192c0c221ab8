"""Proximal policy optimization: a network learns from each of its moves, by what came of it.

J. Schulman and others, "Proximal Policy Optimization Algorithms" (2017), with the generalized
advantages of their "High-Dimensional Continuous Control" (2016). Evolution has only a score for a
whole episode, so this pays where episodes are long and luck is large, as in sumo.
"""

import re
from typing import Any

import numpy as np
from pydantic import Field
from threadpoolctl import ThreadpoolController

from goodbot.brains import Network
from goodbot.brains.wrestler import SIDE
from goodbot.errors import InputError, unknown
from goodbot.learners.backprop import LOGISTIC, RELU, TANH, Floats, Stack
from goodbot.learners.base import GenerationLearner
from goodbot.learners.rollouts import Rollout, Rollouts
from goodbot.sim.lanes import WIDTH
from goodbot.sim.lowering.robot import known_signals
from goodbot.tasks.formulas import Formula, signals_in

CRITIC_LAYERS = 48, 48
MINIBATCH = 2048
EPOCHS = 2
"""Times that the network goes through a generation's moves. The critic does once."""
CLIP = 0.2
"""A move teaches no more once it has become this much more or less likely."""
BLEND = 0.8
"""The λ of generalized advantages: how far they trust what happened over what the critic says."""
CHECK_EVERY = 10
"""Generations between two trials on the validation starts."""
FARTHEST = 5
"""Standard deviations beyond which the critic tells no difference."""
MOST_REWARD = 1e12
"""In one move. The squares of sums of larger ones may not fit in 32 bits."""
MOST_NUMBERS = 200_000_000
"""What a generation may hold in memory."""


class Ppo(GenerationLearner):
    """Tries noisy moves, and makes those likelier that turned out better than a critic expected."""

    class Settings(GenerationLearner.Settings):
        generations: int = Field(100, ge=1, le=10_000_000)
        """Generations to run. Each plays some moves, and then learns from them."""
        moves: int = Field(32_768, ge=MINIBATCH, le=1_000_000)
        """About how many moves a generation plays, in all its worlds together."""
        hold: int = Field(1, ge=1, le=100)
        """The steps in a move, which all get the same noise."""
        noise: float = Field(1.5, ge=1e-3, le=100)
        """The spread of what is added to the sums of the last layer. By the end it is half that."""
        rate: float = Field(0.01, gt=0, le=1)
        """The learning rate. By the end it is 0."""
        discount: float = Field(0.97, ge=0, le=1)
        """What a reward counts for, for each move that it lies ahead."""
        critic: list[Formula] = Field([], max_length=64)
        """What the critic reads besides what the network does. These need not be onboard."""

    brains = ("elman", "feedforward", "wrestler")
    checkpointed = ("spreads",)

    settings: Settings
    spreads: Floats | None = None
    """Running means and variances of what the critic reads, and last of what it predicts."""

    def begin(self) -> None:
        problem, settings, brain = self.problem, self.settings, self.problem.brain
        assert isinstance(brain, Network)
        if problem.device != "cpu":
            raise InputError("ppo plays too few worlds at once for a GPU; use --device cpu")
        known = known_signals(problem.task, brain)
        # Only a wrestler mirrors what it sees, but a task's critic must serve any --brain.
        side = SIDE if SIDE in known else "1"
        self._formulas = [re.sub(rf"\b{SIDE}\b", side, each) for each in settings.critic]
        for name in sorted({n for each in self._formulas for n in signals_in(each)} - {*known}):
            raise InputError(f"critic: {unknown('signal', name, known)}")
        sizes = [len(brain.layers[0].sources), *(len(layer.units) for layer in brain.layers)]
        self._policy = Stack.new(sizes, TANH if brain.hidden_span[0] else LOGISTIC, self.random)
        critic_sizes = [sizes[0] + len(settings.critic), *CRITIC_LAYERS, 1]
        self._critic = Stack.new(critic_sizes, RELU, self.random)
        count = len(self._policy.weights)
        if problem.start is None:
            self.best = np.concatenate([self._policy.weights, brain.first_guess[count:]])
        self._policy.weights, self._other_genes = np.split(self.best.copy(), [count])

        # Worlds play whole episodes if they can.
        steps = problem.task.episode.steps
        self._hold = min(settings.hold, steps)
        self._moves = min(-(-steps // self._hold), settings.moves // WIDTH)
        self._worlds = WIDTH * round(settings.moves / self._moves / WIDTH)
        self._require_room(recorded=len(known) if problem.reward else 2)
        self._rollouts, self._blas = self._new_rollouts(), ThreadpoolController()

    def _require_room(self, recorded: int) -> None:
        """Refuse a generation too large to hold, where each step records so many signals."""
        # Learning makes several copies of what the critic reads.
        of_a_move = 4 * self._critic.sizes[0] + self._hold * recorded
        numbers = self._worlds * (len(self.best) + (self._moves + 1) * of_a_move)
        if numbers > MOST_NUMBERS:
            raise InputError(
                f"moves: a generation of {self.settings.moves:,} would hold {numbers:,} numbers,"
                f" which is over the limit of {MOST_NUMBERS:,}; use fewer moves or a smaller brain"
            )

    def _new_rollouts(self) -> Rollouts:
        return Rollouts(self.problem, self._worlds, self._hold, self._formulas)

    @property
    def _genome(self) -> Floats:
        return np.concatenate([self._policy.weights, self._other_genes])

    def advance(self) -> dict[str, float]:
        problem, settings = self.problem, self.settings
        if self.best_score is None:
            self.consider(self.best)
        if self._rollouts.drivers is not problem.drivers:
            self._rollouts = self._new_rollouts()
        spread = settings.noise * (1 - self.progress / 2)
        # One more move shows what the last was worth.
        shape = len(problem.brain.outputs), self._moves + 1, self._worlds
        noise = spread * self.random.standard_normal(shape, np.float32)
        seed, arenas = problem.seed_for("starts", self.generation), len(problem.task.arenas)
        rollout = self._rollouts.play(self._genome, noise, seed, self.generation % arenas)
        if (largest := np.abs(rollout.rewards).max()) > MOST_REWARD:
            raise InputError(
                f"reward: one move earned or lost {largest:.3g}, and ppo can learn from at most"
                f" {MOST_REWARD:g}; scale the reward down"
            )
        # More threads gain nothing on matrices this small, and could round them differently.
        with self._blas.limit(limits=1):
            self._learn(rollout, noise[:, :-1], spread)
        self.generation += 1
        if self.generation % CHECK_EVERY == 0 or self.progress >= 1:
            self.consider(self._genome)
        assert self.best_score is not None
        episode = problem.task.episode
        played = min(self._moves * self._hold / episode.steps, 1)
        episodes = self._worlds * played + rollout.ends.sum()
        return {
            "mean_score": float(rollout.rewards.sum(dtype=float) / episodes * episode.starts),
            "best_score": self.best_score,
        }

    def _learn(self, rollout: Rollout, noise: Floats, spread: float) -> None:
        policy, critic = self._policy, self._critic
        known, advantages, worths = self._assess(rollout)
        inputs = rollout.states[: policy.sizes[0], :-1].reshape(-1, len(worths))
        noise = noise.reshape(-1, len(worths))
        tried = _outputs(policy, inputs) + noise
        parts = inputs, tried, known, [(noise * noise).sum(axis=0), advantages, worths]
        samples, cuts = np.vstack(parts).T.copy(), np.cumsum([len(part) for part in parts[:-1]])
        rate = self.settings.rate * (1 - self.progress)
        for epoch in range(EPOCHS):
            order = self.random.permutation(len(samples))
            for chosen in np.array_split(order, max(len(order) // MINIBATCH, 1)):
                batch = np.split(samples.take(chosen, axis=0).T, cuts)
                inputs, tried, known, (strayed, advantages, worths) = batch
                values = policy.forward(inputs)
                off = tried - values[-1]
                odds = np.exp(np.minimum((strayed - (off * off).sum(axis=0)) / (2 * spread**2), 3))
                teaches = np.where(advantages > 0, odds < 1 + CLIP, odds > 1 - CLIP)
                policy.descend(policy.gradient(values, -off * (advantages * odds * teaches)), rate)
                if epoch == 0:
                    values = critic.forward(known)
                    critic.descend(critic.gradient(values, values[-1] - worths), rate)

    def _assess(self, rollout: Rollout) -> tuple[Floats, Floats, Floats]:
        """For each move, all standardized: what the critic read, the advantage, and the worth."""
        states, discount = rollout.states, self.settings.discount
        carried = discount * (~rollout.ends).astype(np.float32)
        returns = _summed_ahead(rollout.rewards, carried)
        sample = np.vstack([states[..., :WIDTH], returns[None, :, :WIDTH]])
        now = np.array([sample.mean(axis=(1, 2)), sample.var(axis=(1, 2))])
        earlier = now if self.spreads is None else self.spreads
        self.spreads = earlier + (now - earlier) / (self.generation + 1)
        means, deviations = self.spreads[0, :, None], np.sqrt(self.spreads[1, :, None]) + 1e-6

        known = (states.reshape(len(states), -1) - means[:-1]) / deviations[:-1]
        np.clip(known, -FARTHEST, FARTHEST, out=known)
        worths = _outputs(self._critic, known).reshape(returns.shape) * deviations[-1] + means[-1]
        surprises = rollout.rewards[:-1] + carried[:-1] * worths[1:] - worths[:-1]
        advantages = _summed_ahead(surprises, BLEND * carried[:-1]).ravel()
        worths = (worths[:-1].ravel() + advantages - means[-1]) / deviations[-1]
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-12)
        return known[:, : len(worths)], advantages, worths

    def state(self) -> dict[str, Any]:
        stacks = [(each.weights, each.moments, each.updates) for each in self._stacks]
        return super().state() | {"stacks": stacks}

    def restore(self, state: dict[str, Any]) -> None:
        for stack, stored in zip(self._stacks, state.pop("stacks"), strict=True):
            stack.weights, stack.moments, stack.updates = stored
        super().restore(state)

    @property
    def _stacks(self) -> tuple[Stack, Stack]:
        return self._policy, self._critic


def _outputs(stack: Stack, inputs: Floats) -> Floats:
    """In parts that fit the processor's cache."""
    firsts = range(0, inputs.shape[1], MINIBATCH)
    return np.hstack([stack.forward(inputs[:, first : first + MINIBATCH])[-1] for first in firsts])


def _summed_ahead(amounts: Floats, carried: Floats) -> Floats:
    """For each move, its own amount and the share `carried` of this sum for the next."""
    sums = amounts.copy()
    for move in reversed(range(len(sums) - 1)):
        sums[move] += carried[move] * sums[move + 1]
    return sums
