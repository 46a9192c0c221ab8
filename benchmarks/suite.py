"""Times every feature through every interface, on small and large inputs.

    uv run --group dev benchmarks/suite.py [commands] [functions] [lanes] [learners]
        [rewards] [lessons] [maps] [environments] [scaling] [threads]

All but `threads` run on one core and count processor time.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

from peers import scoring_rates, uncompiled
from timing import fastest, seconds, use_one_core

if sys.argv[1:2] not in (["threads"], ["one-of-several"]):
    use_one_core()

import gymnasium
import numpy as np
from PIL import Image, ImageDraw

import goodbot
import goodbot.gym
from goodbot.reports.run import write_report
from goodbot.runs.training import prepare
from goodbot.sim.episodes import Episodes, thread_count
from goodbot.sim.player import Player
from goodbot.studies.registry import reproduce
from goodbot.tasks import built_in

CARBOT = goodbot.load_task("carbot")
HAIRS = itertools.count(0, 1e-6)
NAMES = (f"out-{number}" for number in itertools.count())


def show(what, value, unit):
    print(f"  {what:58}{value:10.3g} {unit}", flush=True)


def genomes_for(task, count):
    return goodbot.blank_brain(task).random_genomes(np.random.default_rng(0), count)


def commands():
    """From process start, with the simulator already compiled."""
    goodbot.train(CARBOT, out="trained")
    for words in [
        "--help",
        "tasks",
        "new {out}",
        "show maze --out {out}.svg",
        "show trained --out {out}.png",
        "train carbot --out {out}",
        "train carbot --learner ga --out {out}",
        "train line --out {out}",
        "evaluate trained",
        "resume trained",
        "export trained --to arduino --out {out}",
        "teach color-floor --trainer white --minutes 1 --out {out}",
        "sweep carbot --grid stretch=2,3 --seeds 10 --out {out}",
        "reproduce sequences --out {out}",
    ]:

        def run(words=words):
            command = [sys.executable, "-m", "goodbot", *words.format(out=next(NAMES)).split()]
            subprocess.run(command, check=True, capture_output=True)

        show(
            "goodbot " + words.partition(" --out")[0].replace("{out}", "NAME"), fastest(run, 1), "s"
        )


def functions():
    """Million steps a second. Only steps before an episode's end are counted."""
    tasks = {name: goodbot.load_task(name) for name in built_in()}
    tasks |= {f"carbot, {n} hidden units": CARBOT.changed({"brain.hidden": n}) for n in (1, 13, 64)}
    for name, task in tasks.items():
        lengths = task.episode.starts, task.episode.steps
        genomes = genomes_for(task, max(64, 2_000_000 // np.prod(lengths) // 64 * 64))
        steps = Episodes(task, goodbot.blank_brain(task), ["alive"]).run(genomes, *lengths, 0).sum()
        alive = steps / len(genomes) / np.prod(lengths)
        for when, rate in scoring_rates(task, len(genomes), *lengths, repeats=2).items():
            show(f"score {name}, {when}", alive * rate / 1e6, "M/s")
    show(
        "score one genome",
        1e6 * fastest(partial(goodbot.score, CARBOT, genomes_for(CARBOT, 1))),
        "µs",
    )
    genomes, measures = genomes_for(CARBOT, 20_000), ["sum(reward)", "last(x)", "mean(speed)"]
    with uncompiled():
        measuring = fastest(partial(goodbot.measure, CARBOT, genomes, measures))
        scoring = fastest(partial(goodbot.score, CARBOT, genomes))
    show("measure, over score", measuring / scoring, "times")
    brain = goodbot.train(CARBOT).brain
    show("record 10 x 300", 1e3 * fastest(partial(goodbot.record, CARBOT, brain, 10, 300)), "ms")
    show(
        "record 1,000 x 1,000, every signal",
        1 / fastest(partial(goodbot.record, CARBOT, brain, 1000, 1000), 2),
        "M/s",
    )
    show("evaluate", 1e3 * fastest(partial(goodbot.evaluate, CARBOT, brain)), "ms")
    run = goodbot.train(CARBOT, out=next(NAMES))
    show("write a report", 1e3 * fastest(partial(write_report, run), 2), "ms")


def lanes():
    """How full the lanes are: with large networks, and with episodes that end early."""
    square = np.ones((1024, 1024), np.float32)
    products = len(square) ** 3 / fastest(lambda: square @ square)
    for hidden in (48, 64, 100, 128):
        task = CARBOT.changed({"brain.hidden": hidden})
        genomes = genomes_for(task, 128)
        for starts, steps in ((8, 200), (6, 20)):
            took = fastest(partial(goodbot.score, task, genomes, starts, steps))
            share = genomes.size * starts * steps / took / products
            show(f"{hidden} hidden units, {starts} x {steps} steps", share, "of BLAS's products")
    task = goodbot.load_task("line")
    counting = Episodes(task, goodbot.blank_brain(task), ["alive"])
    trained = np.tile(goodbot.train(task).brain.genome, (256, 1))
    for name, genomes in (("untrained", genomes_for(task, 256)), ("trained", trained)):
        steps = counting.run(genomes, task.episode.starts, task.episode.steps, 0).sum()
        took = fastest(partial(goodbot.score, task, genomes))
        show(f"score {name} brains on line", steps / 1e6 / took, "M/s")


def learners():
    """At default settings: seconds, and for population learners the share inside the kernel."""
    inside, play = [0.0], Player.play

    def timed(*arguments):
        began = time.process_time()
        played = play(*arguments)
        inside[0] += time.process_time() - began
        return played

    Player.play = timed
    cases = [("carbot", name) for name in ("crbp", "ga", "hybrid")] + [
        ("carbot-sonar", "protoplans")
    ]
    cases += [("color-floor", "rank-ga"), ("maze", "novelty")]
    cases += [
        (name, "cma")
        for name in built_in()
        if goodbot.load_task(name).rules and name != "color-floor"
    ]
    for task, learner in cases:
        training, inside[0] = prepare(task, learner), 0.0
        took = seconds(partial(training.run, None, False))
        share = f", {inside[0] / took:.0%} in the simulator" * isinstance(
            training.learner, goodbot.PopulationLearner
        )
        show(
            f"train {task} --learner {learner}",
            took,
            f"s, {training.problem.actions / 1e6:.3g} M steps{share}",
        )
    Player.play = play


def rewards():
    """A Python reward's time over that of the same reward as rules."""

    def carbot(signals):
        reward = np.where(signals["gain"] > 0, 5.0, -1.0)
        reward = np.where(signals["touching"], -2, reward)
        reward = np.where(signals["moving"], reward, -4)
        return np.where(signals["reached"], 50, reward)

    def onward(signals):
        return signals["speed"] - 0.002 * np.abs(signals["turn"]) - signals["touching"]

    avoid = goodbot.load_task("avoid")
    formula = {"reward": "speed - 0.002 * abs(turn) - touching"}
    for task, function in [
        (CARBOT.changed({"signals.gain": "change(light) * goal"}), carbot),
        (
            goodbot.Task(**avoid.model_dump(exclude_unset=True) | {"rules": {"onward": formula}}),
            onward,
        ),
    ]:
        train = partial(goodbot.train, task, "cma", settings={"generations": 30})
        show(
            f"{task.name}, cma",
            fastest(partial(train, reward=function), 2) / fastest(train, 2),
            "times",
        )


def lessons():
    """With a simulated trainer."""
    for task, trainer in [("color-floor", "white"), ("playground", "follow-line")]:
        os.environ["GOODBOT_CACHE"] = next(NAMES)
        show(f"{task}: the first lesson begins after", seconds(partial(goodbot.Lesson, task)), "s")
        show(f"{task}: a later one", seconds(partial(goodbot.Lesson, task)), "s")
        for learner in ("rehearsal", "rank-ga", "crbp", "tamer", "coach"):
            lesson = goodbot.Lesson(task, learner, trainer=trainer)
            show(f"{task}: three minutes of {learner}", seconds(partial(lesson.advance, 180)), "s")
    del os.environ["GOODBOT_CACHE"]


def maps():
    """From the file to the first score."""
    for side in (300, 3000):
        image = Image.new("1", (side, side), 1)
        for x, y, radius in np.random.default_rng(1).uniform(0, (side, side, side / 40), (60, 3)):
            ImageDraw.Draw(image).regular_polygon((x, y, radius + 1), 5, fill=0)
        image.save("wall_picture.png")
        image = Image.new("1", (side, side), 1)
        ImageDraw.Draw(image).circle((side / 2, side / 2), side / 3, outline=0, width=side // 80)
        image.save("floor_picture.png")
        for key, name, width in (("wall_picture", "avoid", 8), ("floor_picture", "line", 1.5)):

            def load(key=key, name=name, width=width):
                # Each time a hair wider, since an equal task would not be read again.
                wider = width + next(HAIRS)
                picture = {"file": str(Path(f"{key}.png").resolve()), "width": wider}
                task = goodbot.load_task(name, changes={f"arena.{key}": picture})
                goodbot.score(task, genomes_for(task, 1), 1, 1)

            show(f"{key} of {side} x {side} pixels", fastest(load, 1), "s")


def environments():
    """Million steps a second."""
    for name, count in itertools.product(["carbot", "avoid", "t-maze"], [None, 16, 4096]):
        identifier = f"goodbot/{name}-v0"
        env = gymnasium.make_vec(identifier, count) if count else gymnasium.make(identifier)
        action = env.action_space.sample()

        def steps(env=env, action=action):
            env.reset()
            for _ in range(200):
                env.step(action)

        show(f"{name}, {count or 'single'}", 200e-6 * (count or 1) / fastest(steps), "M/s")


def scaling():
    """The time for ten times the work, over the time for the work."""
    few = genomes_for(CARBOT, 200_000)
    for what, work in {
        "population": lambda n: goodbot.score(CARBOT, few[: 20_000 * n]),
        "steps": lambda n: goodbot.score(CARBOT, few[:64], steps=5000 * n),
        "generations": lambda n: goodbot.train(CARBOT, "cma", settings={"generations": 20 * n}),
        "trials": lambda n: reproduce("sequences", {"trials": 16 * n}, out=next(NAMES)),
        "seeds of a sweep": lambda n: goodbot.sweep(
            CARBOT, seeds=4 * n, settings={"criterion": 0, "max_actions": 50_000}
        ),
        "lesson length": lambda n: goodbot.Lesson("color-floor", trainer="white").advance(120 * n),
    }.items():
        show(what, fastest(partial(work, 10), 1) / fastest(partial(work, 1), 2), "times")
    million = genomes_for(CARBOT, 1_000_000)
    tracemalloc.start()
    goodbot.score(CARBOT, million)
    show("memory to score a million genomes", tracemalloc.get_traced_memory()[1] / 1e6, "MB")
    tracemalloc.stop()


def steps_a_second(threads):
    score = partial(goodbot.score, CARBOT, genomes_for(CARBOT, 65536 * threads), threads=threads)
    score()
    # Long enough that separate processes overlap.
    return 65536 * threads * 120 / np.median([seconds(score, time.perf_counter) for _ in range(40)])


def threads():
    """By the wall clock, so it needs a quiet machine."""
    cores = thread_count(None)
    command = [sys.executable, __file__, "one-of-several"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(cores)]
    apart = sum(float(process.communicate()[0]) for process in processes)
    show(f"{cores} processes", apart / 1e6, "M/s")
    show(
        f"{cores} threads",
        (together := steps_a_second(cores)) / 1e6,
        f"M/s, {together / apart:.0%} of that",
    )


def main():
    parts = [commands, functions, lanes, learners, rewards, lessons, maps, environments, scaling]
    wanted = sys.argv[1:] or [part.__name__ for part in parts]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in wanted:
            part = {part.__name__: part for part in [*parts, threads]}[name]
            print(f"{name}: {part.__doc__}")
            part()
        os.chdir(Path.home())


if __name__ == "__main__":
    print(steps_a_second(1)) if sys.argv[1:] == ["one-of-several"] else main()
