import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

import goodbot
from goodbot.gym.parallel import RobotParallelEnv
from goodbot.tasks import built_in

SHARED = [name for name in built_in() if "neighbor" in goodbot.load_task(name).roster.names]


@pytest.mark.parametrize("name", SHARED)
@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
def test_it_passes_the_tests_of_pettingzoo(name):
    parallel_api_test(RobotParallelEnv(name, max_cycles=40), 100)
    parallel_seed_test(lambda: RobotParallelEnv(name, max_cycles=40), 50)
    api_test(parallel_to_aec(RobotParallelEnv(name, max_cycles=10)), 30)


def duel(**changes):
    """Two robots that face each other. Each is paid for its own speed, until they meet."""
    task = goodbot.load_task("avoid").changed({"evaluation.arena": None})
    room = {"size": [2, 1], "target": [2, 0.5], "start": {"x": 0.5, "y": 0.5, "heading": 0}}
    rules = {"bump": {"when": "touches_opponent", "ends": True}, "drive": {"reward": "speed"}}
    duel = {"arenas": [room], "others.rival.turned": True, "rules": rules}
    return task.changed(duel | {"robot.variation": {"motors": 0, "sensors": 0}} | changes)


def test_each_agent_has_its_own_motors_senses_and_reward():
    env = RobotParallelEnv(duel(), info=["x", "target_distance", "opponent_distance"])
    observations, infos = env.reset(seed=0)
    assert env.agents == ["robot", "rival"]
    assert infos["robot"] == pytest.approx(
        {"x": 0.5, "target_distance": 1.5, "opponent_distance": 1}
    )
    assert infos["rival"] == pytest.approx(
        {"x": 1.5, "target_distance": 1.5, "opponent_distance": 1}
    )

    for _ in range(12):
        observations, rewards, ended, late, infos = env.step({"robot": [1, 1], "rival": [0.5, 0.5]})
    assert rewards == pytest.approx({"robot": 0.3, "rival": 0.15})
    assert env.state()[[0, 3]] == pytest.approx([0.86, 1.32])
    # Each sees the other's outline, 6 cm short of its center, with a reach of 50 cm.
    assert [each[2] for each in observations.values()] == pytest.approx([0.8, 0.8], abs=1e-4)

    while env.agents:
        observations, rewards, ended, late, infos = env.step({"robot": [1, 1], "rival": [0, 0]})
    assert rewards == {"robot": -5, "rival": -5}
    assert all(ended.values())
    assert not any(late.values())


def test_a_robot_can_have_rules_of_its_own_or_keep_its_script():
    own = {"others.rival.rules.far.reward": "opponent_distance"}
    env = RobotParallelEnv(duel(**own))
    env.reset()
    assert env.step(dict.fromkeys(env.agents, (0, 0)))[1] == pytest.approx({"robot": 0, "rival": 1})

    script = {"scripts.back.motors": ["-1", "-1"], "others.rival.script": "back"}
    env = RobotParallelEnv(duel(**script), scripted=["rival"])
    env.reset()
    env.step({"robot": (0, 0)})
    assert env.state()[3] == pytest.approx(1.53)


def test_wrong_use_is_named():
    with pytest.raises(goodbot.InputError, match="has one robot"):
        RobotParallelEnv("avoid")
    with pytest.raises(goodbot.InputError, match="scripted: unknown robot"):
        RobotParallelEnv(duel(), scripted=["rival"])
    env = RobotParallelEnv(duel())
    with pytest.raises(goodbot.InputError, match="call reset"):
        env.step({})
    env.reset()
    with pytest.raises(goodbot.InputError, match="one for each of robot, rival"):
        env.step({"robot": np.zeros(2)})
    with pytest.raises(goodbot.InputError, match="action: expected"):
        env.step(dict.fromkeys(env.agents, ("left", "right")))
    with pytest.raises(goodbot.InputError, match="unknown agent 'robot_1'"):
        env.action_space("robot_1")
    with pytest.raises(goodbot.InputError, match="options: pose"):
        env.reset(options={"pose": (1, 0.5, 0)})


def test_info_is_of_the_step_and_the_observation_of_the_next_goal():
    goals = {"go": {"reached": "moving"}, "stop": {"reached": "not moving", "value": 0}}
    task = duel(goals=goals, **{"episode.goal": "go", "brain.inputs": ["goal"]})
    env = RobotParallelEnv(task, info=["reached", "goal"])
    env.reset()
    observations, *_, infos = env.step(dict.fromkeys(env.agents, (1, 1)))
    assert infos == {key: {"reached": 1, "goal": 1} for key in env.agents}
    assert [each.item() for each in observations.values()] == [0, 0]


def test_another_robot_stops_at_a_goal_that_ends_its_episode():
    env = RobotParallelEnv(duel(goals={"far": {"reached": "x > 1", "then": "end"}}), info=["x"])
    env.reset()
    first, second = (env.step(dict.fromkeys(env.agents, (1, 1))) for _ in range(2))
    assert first[1]["rival"] > 0 == second[1]["rival"]
    assert first[4]["rival"] == second[4]["rival"]
    assert env.agents


def test_an_agent_that_no_rule_can_reward_is_warned_of():
    with pytest.warns(UserWarning, match="others.rival: its reward is always 0"):
        RobotParallelEnv(duel(**{"others.rival.robot.preset": "cutebot"}))


def test_actions_in_a_list_are_refused():
    env = RobotParallelEnv(duel())
    env.reset(seed=0)
    with pytest.raises(goodbot.InputError, match="one for each of robot, rival, by name"):
        env.step([[1, 1], [1, 1]])
