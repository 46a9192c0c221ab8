"""Whether loads stay and move as Coulomb's law says.

uv run --group dev benchmarks/statics.py
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from mass.statics import OBJECTS, ROBOTS, ROWS, shoves

COUNT = 200
HEAVY, LIGHT = (1, 3, 10, 50), (0.1, 0.3)


def main():
    print("| Load | Its mass, in pushers | Creep in mm/s: median, most | Speed, of the law's |")
    print("|---|---|---|---|")
    for masses in (HEAVY, LIGHT):
        compare("A disc or a box", shoves(COUNT, OBJECTS, masses))
    compare("The same, at quarter power", shoves(COUNT, OBJECTS, HEAVY), power=0.25)
    for masses in (HEAVY[1:], HEAVY[:1], LIGHT):
        compare("A row of three discs or two boxes", shoves(COUNT, ROWS, masses))
    for masses in (HEAVY, LIGHT):
        compare("A braked robot, by a square one", shoves(COUNT, ROBOTS, masses, ["square"]))
    compare("A braked round robot, by another", shoves(COUNT, ["round robot"], HEAVY, ["round"]))


def compare(name, drawn, power=1):
    drawn = [shove._replace(power=power) for shove in drawn]
    played, lawful = np.array([speeds for shove in drawn if (speeds := shove.speeds())]).T
    creep, share = 1000 * played[lawful == 0], played[lawful > 0] / lawful[lawful > 0]
    masses = " to ".join(sorted({f"{f(s.mass for s in drawn):g}" for f in (min, max)}, key=float))
    creeps = f"{np.median(creep):.1f}, {creep.max():.1f}"
    print(f"| {name} | {masses} | {creeps} | {share.min():.0%} to {share.max():.0%} |", flush=True)


if __name__ == "__main__":
    main()
