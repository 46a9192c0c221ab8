"""Self-play against the scripts that it never met. See docs/research/games.md.

uv run --group dev python benchmarks/games.py sumo [SEEDS] [BOUTS IN MUJOCO]
uv run --group dev python benchmarks/games.py soccer [SEEDS]
"""

import sys
import tempfile
import time
from pathlib import Path

import goodbot

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from mass.jobs import exported
from mass.sumo import outcomes

BOUTS = 1000


def cell(wins, draws, losses):
    return " / ".join(f"{100 * n / (wins + draws + losses):.0f}" for n in (wins, draws, losses))


def main(game, seeds=3, mujoco_bouts=50):
    task = goodbot.load_task(game)
    # Any compiling is done before the clock starts.
    goodbot.record(task, goodbot.blank_brain(task), steps=1)
    print("Percent won / drawn / lost against", ", ".join(task.scripts))
    for seed in range(seeds):
        began = time.process_time()
        brain = goodbot.train(task, seed=seed, threads=1).brain
        seconds = time.process_time() - began
        tallies = [goodbot.match(task, [brain, name], BOUTS).tally() for name in task.scripts]
        print(
            f"| {seed} | {seconds:.0f} s |", *(f"{cell(*each)} |" for each in tallies), flush=True
        )
        if game == "sumo" and mujoco_bouts:
            with tempfile.TemporaryDirectory() as folder:
                code = exported(task, brain, Path(folder, "c"))
                played = [outcomes(task, code, name, mujoco_bouts) for name in task.scripts]
            cells = (f"{cell(*map(each.count, (1, 0, -1)))} |" for each in played)
            print(f"| {seed} | in MuJoCo |", *cells, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
