"""How far goodbot's pushes end from pymunk's, at several step times.

uv run --group dev benchmarks/pushes.py [WORD]

The last column is pymunk against itself on a floor with a tenth more friction. A figure in bold is
outside the tolerance of tests/mass/pushes.py. With a word, only pushes that have it in their name.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from mass.pushes import HELD_OUT, PUSHES, STEERED, error_of, in_goodbot, in_pymunk

STEP_TIMES = (0.01, 0.025, 0.05, 0.1)


def main(word=""):
    tables = {"Push": PUSHES, "Steered push": STEERED, "Held-out push": HELD_OUT}
    for title, pushes in tables.items():
        compare(title, {name: push for name, push in pushes.items() if word in name})


def compare(title, pushes):
    columns = [title, *(f"{1000 * seconds:g} ms" for seconds in STEP_TIMES), "Pymunk, +10%"]
    print(f"| {' | '.join(columns)} |\n" + "|---" * len(columns) + "|")
    rows = []
    for name, push in pushes.items():
        reference = in_pymunk(push)
        plays = [*(in_goodbot(push, each) for each in STEP_TIMES), in_pymunk(push, floor=1.1)]
        rows.append([error_of(push, poses, reference) for poses in plays])
        print(f"| {name} | {' | '.join(map(cell, rows[-1]))} |", flush=True)
    within = [
        sum(error.of_tolerance <= 1 for error in column) for column in zip(*rows, strict=True)
    ]
    print(f"| Within the tolerance, of {len(rows)} | {' | '.join(map(str, within))} |\n")


def cell(error):
    text = f"{1000 * error.meters:.0f} mm, {error.degrees:.0f}°"
    return text if error.of_tolerance <= 1 else f"**{text}**"


if __name__ == "__main__":
    main(*sys.argv[1:])
