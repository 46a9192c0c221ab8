"""Kinds of simulated trainer, written from studies of how people teach.

A kind gives a range for each habit, and an individual is one draw from those ranges. The studies
say what people do; the sizes are our own. No learner may be built from the numbers here.
"""

from goodbot.sim.seeds import generator
from goodbot.teaching.habits import Habits

Ranges = dict[str, tuple[float, float]]

_ANYONE: Ranges = {
    "rate": (20, 36),
    "span": (0.5, 1.1),
    # In the CHARM data, presses come a median of 1 s late, and from about 0.45 to 2.4 s.
    "delay": (0.7, 1.35),
    "delay_spread": (0.55, 0.85),
    "wrong_keys": (0.01, 0.07),
    "leniency": (-1, 1),
    "approaching": (0.3, 0.8),
    "aiming": (-0.3, 0.1),
    "dawdling": (-0.7, -0.3),
    "arrived": (-0.4, 0.4),
    "improvement": (0, 0.2),
    "memory": (5, 14),
    "rewarding": (0.8, 1),
    "punishing": (0.45, 0.85),
    "burst": (0, 0.3),
    "tiring": (0, 0.3),
    "lapses": (0, 0.3),
}

KINDS: dict[str, Ranges] = {
    # Good while the trick is being done, and otherwise Bad. Its individuals are all alike.
    "plain": {},
    # Rewards a move toward the goal and punishes a move away (Ho and others, 2015 and 2019).
    "shaping": _ANYONE | {"approaching": (0.75, 1), "arrived": (0.1, 0.6), "punishing": (0.7, 1)},
    # Rewards far more than it punishes, and to point ahead (Thomaz and Breazeal, 2008).
    "cheerful": _ANYONE
    | {
        "approaching": (0.6, 0.95),
        "aiming": (0.35, 0.8),
        "dawdling": (-0.3, 0.1),
        "arrived": (0.2, 0.6),
        "punishing": (0.15, 0.35),
    },
    # Rewards improvement, and less once all is well (MacGlashan and others, 2017).
    "coaching": _ANYONE | {"improvement": (0.55, 0.8)},
    # Its silence means "fine" (Loftin and others, 2016).
    "critical": _ANYONE
    | {"rewarding": (0.08, 0.25), "punishing": (0.85, 1), "arrived": (-0.8, -0.2)},
    # Says little, and then says it three times.
    "emphatic": _ANYONE | {"rate": (11, 18), "burst": (1.3, 2.6), "improvement": (0.2, 0.5)},
    # Its silence means "no" (Loftin and others, 2016).
    "gentle": _ANYONE | {"punishing": (0, 0.08), "arrived": (-0.2, 0.4)},
    # Praises progress in bursts, seldom punishes, and tires.
    "weary": _ANYONE
    | {
        "rate": (16, 26),
        "approaching": (0.6, 0.9),
        "arrived": (0.1, 0.5),
        "punishing": (0.2, 0.4),
        "burst": (0.5, 1.2),
        "tiring": (0.55, 0.8),
    },
    # Late, often looking elsewhere, and free with the wrong key.
    "distracted": _ANYONE | {"delay": (1.4, 2.0), "lapses": (0.8, 1.8), "wrong_keys": (0.07, 0.13)},
    # Quick to cheer any promising move (Thomaz and Breazeal, 2008), and runs out of steam.
    "eager": _ANYONE
    | {
        "rate": (30, 42),
        "delay": (0.55, 0.9),
        "approaching": (0.6, 0.95),
        "aiming": (0.1, 0.5),
        "punishing": (0.3, 0.6),
        "burst": (0.4, 1),
        "tiring": (0.4, 0.65),
    },
    # Draws tight boundaries, and gives little for a step that is no better than the last.
    "exacting": _ANYONE
    | {
        "leniency": (-1, -0.3),
        "approaching": (0.05, 0.4),
        "arrived": (-0.7, -0.1),
        "improvement": (0.2, 0.45),
        "rewarding": (0.6, 0.9),
        "punishing": (0.7, 1),
    },
    # Praises progress, and falls quiet while the trick goes on (MacGlashan and others, 2017).
    # So its silence comes to mean "fine" (Loftin and others, 2016).
    "weaning": _ANYONE | {"approaching": (0.55, 0.9), "fading": (0.6, 0.9)},
    # Unhurried, draws loose boundaries, and lets most mistakes pass.
    "easygoing": _ANYONE
    | {
        "rate": (16, 26),
        "delay": (1.1, 1.6),
        "leniency": (0.3, 1),
        "arrived": (0, 0.5),
        "improvement": (0.1, 0.35),
        "punishing": (0.25, 0.5),
        "burst": (0.2, 0.7),
    },
    # Plays "warmer, colder": rewards facing the goal (Thomaz and Breazeal, 2008) and closing on it,
    # and punishes anything else on the way (Ho and others, 2019).
    "guiding": _ANYONE
    | {
        "rate": (26, 40),
        "approaching": (0.8, 1),
        "aiming": (0.4, 0.8),
        "dawdling": (-0.9, -0.5),
        "arrived": (-0.1, 0.3),
        "punishing": (0.6, 0.9),
        "fading": (0.1, 0.4),
    },
    # Watches closely, and presses seldom, once, and mostly for a change (MacGlashan and others,
    # 2017).
    "sparing": _ANYONE
    | {
        "rate": (15, 23),
        "wrong_keys": (0, 0.03),
        "improvement": (0.3, 0.55),
        "punishing": (0.6, 0.95),
        "burst": (0, 0.05),
        "tiring": (0, 0.15),
        "lapses": (0, 0.1),
    },
    # Like a young child: drums on Good, slips, looks away, and loses interest.
    "playful": _ANYONE
    | {
        "rate": (28, 42),
        "delay": (0.6, 1.1),
        "wrong_keys": (0.06, 0.12),
        "leniency": (0, 1),
        "approaching": (0.5, 0.9),
        "arrived": (0.1, 0.5),
        "punishing": (0.3, 0.6),
        "burst": (1, 2.2),
        "tiring": (0.3, 0.6),
        "lapses": (0.5, 1.2),
    },
    # Punishes more readily than it rewards, and soon takes the trick for granted, so that its
    # silence leans to "fine" (Loftin and others, 2016).
    "stern": _ANYONE
    | {
        "leniency": (-1, 0.2),
        "aiming": (-0.6, -0.2),
        "dawdling": (-1, -0.6),
        "arrived": (-0.7, -0.2),
        "rewarding": (0.45, 0.7),
        "punishing": (0.85, 1),
        "fading": (0.3, 0.6),
        "burst": (0.2, 0.7),
    },
    # Presses late, and keeps quiet about what is neither clearly right nor clearly wrong, so that
    # its silence means nothing (Loftin and others, 2016).
    "hesitant": _ANYONE
    | {
        "delay": (1.2, 1.8),
        "approaching": (0.2, 0.5),
        "aiming": (-0.1, 0.1),
        "dawdling": (-0.35, -0.1),
        "arrived": (-0.2, 0.2),
        "rewarding": (0.65, 0.9),
        "punishing": (0.4, 0.7),
    },
    # Leans to Good whatever it sees (Thomaz and Breazeal, 2008), and most when the robot does
    # better than lately (MacGlashan and others, 2017).
    "encouraging": _ANYONE
    | {
        "kindness": (0.1, 0.3),
        "approaching": (0.5, 0.85),
        "improvement": (0.25, 0.5),
        "punishing": (0.35, 0.65),
        "burst": (0.2, 0.8),
    },
}
"""The range of each habit, by kind."""


def individual(kind: str, seed: int) -> Habits:
    """The habits of one trainer of a kind."""
    if not KINDS[kind]:
        return Habits()
    random = generator(seed, "individual", kind)
    drawn = {habit: random.uniform(*ends) for habit, ends in KINDS[kind].items()}
    return Habits.parse({**drawn, "delay_shape": "gamma"}, kind)
