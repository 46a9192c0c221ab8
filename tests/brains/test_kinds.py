"""What every kind of brain promises."""

import json

import numpy as np
import pytest

import goodbot
from goodbot.brains import AnyBrain, blank_brain, kinds_with, load_brain, parse_brain
from goodbot.brains.fitting import check_settings
from goodbot.errors import InputError
from goodbot.model import Model


@pytest.fixture(params=kinds_with())
def trained(request):
    task = goodbot.load_task("line", changes={"brain.kind": request.param})
    blank = blank_brain(task)
    random = np.random.default_rng(1)
    [genome] = blank.random_genomes(random, 1)
    if blank.kind == "wrestler":
        # An untrained one has only reflexes.
        genome += random.normal(0, 0.05, len(genome))
    return task, blank.with_genome(genome)


def test_a_brain_is_read_back_from_its_file_and_from_a_field(trained, tmp_path):
    class Holder(Model):
        brain: AnyBrain

    _, brain = trained
    brain.save(tmp_path / "brain.json")
    assert load_brain(tmp_path) == brain
    assert Holder.parse(json.loads(Holder(brain=brain).model_dump_json()), "file").brain == brain


def test_a_diagram_lies_in_its_frame_and_is_lit_by_recorded_signals(trained):
    task, brain = trained
    diagram, trace = brain.diagram(), goodbot.record(task, brain, starts=1, steps=20)
    points = [node.at for node in diagram.nodes] + [edge.curve[-1] for edge in diagram.edges]
    assert diagram.edges and (np.array(points) > 0).all()
    assert (np.array(points) < (diagram.width, diagram.height)).all()
    states = [node for node in diagram.nodes if node.lit_by]
    if states:
        assert (sum(np.isin(trace[node.signal], node.lit_by) for node in states) == 1).all()
    for node in diagram.nodes:
        low, high = node.span
        assert node.lit_by or low - 1e-3 <= trace[node.signal].mean() <= high + 1e-3


def test_an_unknown_kind_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"brain.kind: unknown kind of brain 'elmann'.*fsm"):
        blank_brain(goodbot.load_task("line", changes={"brain.kind": "elmann"}))


def test_a_changed_setting_that_the_kind_would_ignore_is_refused():
    task = goodbot.load_task("line", changes={"brain.kind": "fsm", "brain.hidden": 7})
    check_settings(task, ["brain.kind", "brain.states", "brain.inputs", "episode.steps"])
    with pytest.raises(InputError, match=r"brain.hidden: a finite-state machine has no such"):
        check_settings(task, ["brain.hidden"])


def test_an_unknown_kind_is_refused_also_where_an_earlier_brain_is_run(tmp_path):
    brain = blank_brain(goodbot.load_task("line"))
    task = goodbot.load_task("line", changes={"brain.kind": "elmann"})
    with pytest.raises(InputError, match="unknown kind of brain 'elmann'"):
        goodbot.export(task, brain, "c", tmp_path)


@pytest.mark.parametrize(("name", "kind"), [("line", "feedforward"), ("sumo", "wrestler")])
def test_hidden_is_refused_where_layers_override_it(name, kind):
    task = goodbot.load_task(name, changes={"brain.kind": kind, "brain.layers": [3, 2]})
    check_settings(task, ["brain.layers"])
    with pytest.raises(InputError, match=r"brain.hidden: this has no effect beside brain.layers"):
        check_settings(task, ["brain.hidden"])


@pytest.mark.parametrize("kind", kinds_with("evolvable"))
def test_a_condition_without_memory_never_trains_a_brain_with_one(kind):
    task = goodbot.load_task("t-maze", "forgetful", {"brain.kind": kind})
    if kind in ("elman", "feedforward"):
        check_settings(task, ["brain.kind"])
    else:
        with pytest.raises(InputError, match=r"brain.memory: .* always has a memory"):
            check_settings(task, ["brain.kind"])


@pytest.mark.parametrize("kind", kinds_with("real-valued"))
def test_weights_of_the_wrong_shape_are_refused_by_name(kind):
    content = blank_brain(goodbot.load_task("line", changes={"brain.kind": kind})).model_dump()
    key = "output_weights" if kind == "elman" else "weights.output"
    (content.get(key) or content["weights"]["output"])[1].pop()
    with pytest.raises(InputError, match=f"file: {key}: expected 2 rows of"):
        parse_brain(content, "file")
