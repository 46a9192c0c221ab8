"""Rehearsal's settings. One set serves every task and trainer."""

from pydantic import Field

from goodbot.model import Model


class RehearsalSettings(Model):
    """Read from the task's `[learners.rehearsal]` table."""

    # What is assumed of the trainer
    delay: float = Field(1.5, gt=0, le=30)
    """The usual median seconds from the moment that a press is about to the press."""
    delay_spread: float = Field(0.42, gt=0, le=2)
    """The σ of one trainer's lognormal delay."""
    burst: float = Field(0.6, ge=0, le=10)
    """Presses of one key within this many seconds of each other count as one."""
    stamina: float = Field(90.0, gt=0, le=3600)
    """Seconds over which the trainer's rate of pressing may change."""
    change_of_mind: float = Field(500.0, ge=10)
    """The mean seconds until a trainer wants something else."""
    objection: float = Field(0.08, ge=0, le=1)
    """The further chance of that, when the trainer punishes the trick itself."""
    change_of_style: float = Field(1000.0, ge=10)
    """The mean seconds until a trainer presses in another way."""
    patience: float = Field(40.0, gt=0, le=3600)
    """Seconds without a press after which the trainer seems to have stopped watching."""

    # How much is simulated
    preparation: float = Field(8.0, gt=0, le=1000)
    """Tens of millions of simulated steps on a rough brain for every goal, at the start."""
    practice: float = Field(4.0, ge=0, le=100)
    """Millions of simulated steps a second on better brains for the likeliest goals."""
    most_practice: float = Field(100.0, gt=0, le=200)
    """Millions of steps after which a goal has been practiced enough."""

    # What the robot tries and asks
    tick: float = Field(2.0, gt=0, le=60)
    """The mean seconds between two choices of a brain."""
    showing_off: float = Field(0.015, ge=0, le=100)
    """The worth of doing the trick, in nats, beside what a press would tell."""
    loyalty: float = Field(0.5, ge=0, le=100)
    """The head start of the brain that has just been put in, as a share of its worth."""
    stakes: float = Field(4.0, ge=1, le=1000)
    """How many times more a goal is worth testing if a promising best brain would fail it."""
    asking: float = Field(20.0, ge=0, le=3600)
    """Seconds for which a question stays open, and then between two. With 0 it never asks."""
    sure: float = Field(0.8, gt=0, le=1)
    """The certainty from which it asks no questions, and stops trying things after a silence."""
