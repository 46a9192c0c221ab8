import ctypes
import subprocess

import numpy as np
import pytest
from hardware.exported import REPLAYS, replay_c
from hardware.micropython import micropython

import goodbot
from goodbot.brains import Trick, Tricks
from goodbot.cli.export import export as export_command
from goodbot.errors import InputError
from goodbot.hardware.export import export
from goodbot.sim.robots import Robots

TASK = goodbot.load_task("avoid", changes={"robot.step_time": 0.1})


def untrained(seed, **plan):
    blank = goodbot.blank_brain(TASK.changed({"brain": plan}))
    return blank.with_genome(blank.random_genomes(np.random.default_rng(seed), 1)[0])


TRICKS = {
    "go to bed */ #": Trick(brain=untrained(1), achieved="time > 0.25", seconds=0.2),
    "spin": Trick(brain=untrained(2, kind="fsm", inputs=["range_left"]), seconds=0.3),
    "dance": Trick(brain=untrained(3, decoding="bits", inputs=["time"]), achieved="time > 0.15"),
}
BRAIN = Tricks.of(TRICKS, {"show": ["go to bed */ #", "spin", "dance"]})


@pytest.mark.parametrize("name", TRICKS)
def test_a_cued_trick_drives_just_as_its_own_brain_does(name):
    alone = goodbot.record(TASK, TRICKS[name].brain, 3, 50)
    cued = goodbot.record(TASK, BRAIN.cued(name), 3, 50)
    assert np.array_equal([alone["x"], alone["y"]], [cued["x"], cued["y"]])


def test_training_from_tricks_says_that_only_a_lesson_can():
    with pytest.raises(InputError, match=r"no learner can train a set of tricks.*teach --from"):
        goodbot.train(TASK, start=BRAIN)


def test_a_routine_moves_on_when_a_trick_has_been_achieved_for_long_enough():
    trace = goodbot.record(TASK, BRAIN.cued("show"), 1, 12)
    assert trace["trick_number"][0].tolist() == [0] * 5 + [1] * 3 + [2] * 4
    assert trace["routine_done"][0].tolist() == [0] * 10 + [1] * 2
    assert set(trace["cue_number"][0]) == {3}


@pytest.mark.parametrize(("steps_met", "moves_on"), [(4, True), (2, False)])
def test_a_trick_that_flickers_is_achieved_if_it_mostly_holds(steps_met, moves_on):
    task = TASK.changed({"state.phase.next": "0 if phase == 4 else phase + 1"})
    flickering = Trick(brain=untrained(1), achieved=f"phase < {steps_met}", seconds=1)
    brain = Tricks.of({"first": flickering, "spin": TRICKS["spin"]}, {"both": ["first", "spin"]})
    trace = goodbot.record(task, brain, starts=1, steps=60, cue="both")
    assert trace["trick_number"][0, -1] == moves_on and not trace["trick_number"][0, :12].any()


def test_a_new_cue_begins_its_trick_afresh():
    robots = Robots(TASK, BRAIN, count=2)
    robots.step(7)
    robots["cue_number"] = [2, 0]
    trace, alone = robots.step(20), goodbot.record(TASK, TRICKS["dance"].brain, 1, 20)
    assert trace["trick_number"][:, 0].tolist() == [2, 0]
    assert (trace["left_motor"][0] == alone["left_motor"][0]).all()


def test_exported_code_takes_a_cue(tmp_path):
    raw = [0.3] * 5
    expected = {}
    for to, replay in REPLAYS.items():
        export(TASK, BRAIN, to, tmp_path / to)
        export(TASK, BRAIN.cued("show"), to, tmp_path / f"cued-{to}")
        expected[to] = replay(tmp_path / f"cued-{to}", BRAIN, [({}, [0] * 6, raw)] * 12)[1]
    assert len(np.unique(expected["c"], axis=0)) > 3

    replay_c(tmp_path / "c", BRAIN, [])
    code, state = ctypes.CDLL(str(tmp_path / "c" / "c.so")), np.zeros(1000, np.float32)
    motors, readings = np.zeros((16, 2), np.float32), np.float32(raw)
    code.controller_reset(state.ctypes)
    for step, row in enumerate(motors):
        if step == 4:
            code.controller_cue(state.ctypes, 3 + 4)
        code.controller_step(state.ctypes, readings.ctypes, row.ctypes)
    assert motors[4:] == pytest.approx(expected["c"], abs=1e-6)

    script = (
        "import sys; sys.path.insert(0, ''); from main import *; c = Controller()\n"
        f"for step in range(16):\n  step == 4 and c.cue(3 + CUES)\n  print(*c.step({raw}))"
    )
    printed = subprocess.check_output([micropython(), "-c", script], cwd=tmp_path / "micropython")
    assert np.loadtxt(printed.splitlines())[4:] == pytest.approx(expected["micropython"], abs=1e-6)


def test_the_export_command_says_which_number_is_which_cue(tmp_path, capsys):
    Tricks.of({"転がる": TRICKS["spin"], "踊る": TRICKS["dance"]}).save(tmp_path / "brain.json")
    export_command(tmp_path / "brain.json", "c", tmp_path / "code", task=TASK.name)
    assert "Its cues are numbered: 0 '転がる', 1 '踊る'." in capsys.readouterr().out


def test_it_is_stored_and_drawn(tmp_path):
    BRAIN.cued("spin").save(tmp_path / "brain.json")
    brain = goodbot.load_brain(tmp_path)
    assert brain == BRAIN.cued("spin") == brain.with_genome(brain.genome)
    assert brain.cue_names == [*TRICKS, "show"]
    diagram = brain.diagram()
    assert [node.lit_by for node in diagram.nodes] == [[1], [0], [2]]
    assert [edge.label for edge in diagram.edges] == ["show", "show"]
    short = Tricks.of(TRICKS, {"all": list(TRICKS), "two": list(TRICKS)[:0:-1]}, cue="two")
    assert [node.lit_by for node in short.diagram().nodes] == [[2], [1]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: BRAIN.cued("dnace"), "unknown trick or routine 'dnace'"),
        (lambda: untrained(0).cued("dance"), "knows no tricks"),
        (lambda: Tricks.of(TRICKS, {"show": ["fly"]}), "routines.show: unknown trick 'fly'"),
        (lambda: Tricks.of(TRICKS, {"spin": ["dance"]}), "both a trick and a routine"),
        (lambda: Tricks.of({"all": Trick(brain=BRAIN)}), "cannot be a set of tricks"),
        (
            lambda: goodbot.record(TASK, Tricks.of({"a": Trick(brain=untrained(0), achieved="x")})),
            "only the simulator knows 'x'",
        ),
    ],
)
def test_what_cannot_work_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
