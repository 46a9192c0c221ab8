import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scenes import EVERYTHING, task_from
from worlds import at, room

import goodbot.gym
from goodbot.errors import InputError
from goodbot.tasks import built_in


@pytest.mark.parametrize("name", built_in())
@pytest.mark.filterwarnings("error")
def test_the_checker_passes(name):
    check_env(gymnasium.make(f"goodbot/{name}-v0").unwrapped, skip_render_check=True)


def test_it_renders():
    env = gymnasium.make("goodbot/carbot-v0", render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step(0)
    assert first.shape[2] == 3
    assert (env.render() != first).any()


@pytest.mark.parametrize("inputs", [["ahead"], ["bump"]])
def test_a_rendered_beam_ends_at_the_wall_whether_or_not_the_agent_reads_it(inputs):
    task = room(arena__walls=[[1, 0, 1, 1]], arena__start=at(0.3, 0.5), brain__inputs=inputs)
    env = goodbot.gym.RobotEnv(task, render_mode="rgb_array")
    env.reset(seed=0)
    red, green, _ = env.render().astype(int).T
    columns = np.nonzero(green > red + 40)[0] / len(red)
    assert 0.45 < columns.max() < 0.52


def test_a_file_of_your_own_is_truncated_at_its_step_limit(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(EVERYTHING.replace(", ends = true", "") + "[episode]\nsteps = 3")
    env = gymnasium.make(goodbot.gym.register(file))
    env.reset(seed=1)
    assert [env.step([1, 1])[3] for _ in range(3)] == [False, False, True]


def test_a_vector_robot_lives_the_episodes_of_a_single_one():
    task = task_from(EVERYTHING, {"episode.steps": 30})
    single = gymnasium.wrappers.TimeLimit(goodbot.gym.RobotEnv(task), 30)
    vector = goodbot.gym.RobotVectorEnv(task, 1)
    assert (single.reset(seed=3)[0] == vector.reset(seed=3)[0][0]).all()
    over, endings = False, set()
    for action in np.random.default_rng(0).uniform(-0.5, 1, (1500, 2)):
        expected = (single.reset()[0], 0, False, False) if over else single.step(action)[:4]
        for ours, theirs in zip(vector.step(action[None])[:4], expected, strict=True):
            assert np.array_equal(ours[0], theirs)
        over = expected[2] or expected[3]
        endings.add(expected[2:])
    assert {(True, False), (False, True)} <= endings


def test_vector_robots_restart_each_by_itself_and_stay_in_their_space():
    env = goodbot.gym.RobotVectorEnv(task_from(EVERYTHING), 50, max_episode_steps=40)
    env.reset(seed=0)
    env.action_space.seed(0)
    over, ages = np.zeros(50, bool), np.zeros(50)
    for _ in range(200):
        observations, rewards, terminated, truncated, _ = env.step(env.action_space.sample())
        ages = np.where(over, 0, ages + 1)
        assert observations in env.observation_space
        assert not (rewards[over].any() or terminated[over].any())
        assert (truncated == (ages == 40)).all()
        over = terminated | truncated
    assert len(set(ages)) > 1


def test_make_vec_is_native():
    env = gymnasium.make_vec("goodbot/carbot-v0", 20, condition="nogoal")
    assert isinstance(env, goodbot.gym.RobotVectorEnv)
    assert not env.reset(seed=0)[0][:, -1].any()


@pytest.mark.parametrize("action", [7, -1, 0.5, [0, 1], "left"])
def test_a_wrong_action_is_named(action):
    env = goodbot.gym.RobotEnv("carbot")
    env.reset()
    with pytest.raises(InputError, match="action"):
        env.step(action)


def test_info_holds_the_signals_that_are_asked_for():
    names = ["heading", "x + 1", "touching"]
    single = gymnasium.make("goodbot/carbot-v0", info=names)
    vector = gymnasium.make_vec("goodbot/carbot-v0", 1, info=names, render_mode=None)
    listed = gymnasium.wrappers.vector.DictInfoToList(vector)
    first = single.reset(seed=0)[1]
    assert first["heading"] != 0 and first["x + 1"] > 1
    assert [first] == listed.reset(seed=0)[1]
    assert [single.step(0)[4]] == listed.step(np.array([0]))[4] != [first]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(duplicate):
    env = goodbot.gym.RobotEnv("avoid")
    env.reset(seed=0)
    other = duplicate(env)
    for action in ([1, 0.5], [-1, 1]):
        assert (env.step(action)[0] == other.step(action)[0]).all()


def test_a_registered_condition_has_its_own_step_limit(tmp_path):
    file = tmp_path / "my task.toml"
    file.write_text(EVERYTHING + "[conditions.long]\nepisode.steps = 777")
    assert (
        gymnasium.make(goodbot.gym.register(file, condition="long")).spec.max_episode_steps == 777
    )


@pytest.mark.parametrize("options", [{"pose": (0.5, 0.3, 90)}, {"x": 0.5, "y": 0.3, "heading": 90}])
def test_reset_sets_the_pose(options):
    single = gymnasium.make("goodbot/carbot-v0", info=["x", "y", "heading"])
    vector = gymnasium.make_vec("goodbot/carbot-v0", 3, info=["x", "y", "heading"])
    for info in (single.reset(options=options)[1], vector.reset(options=options)[1]):
        assert np.allclose(np.column_stack([info["x"], info["y"], info["heading"]]), (0.5, 0.3, 90))
    xs = [0.3, 0.5, 0.7]
    assert vector.reset(options={"x": xs, "y": 0.3})[1]["x"] == pytest.approx(xs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"headng": 0}, "did you mean 'heading'"),
        ({"pose": (0, 0, 0)}, "does not fit"),
        ({"pose": (1, 2)}, "expected .x, y, heading"),
        ({"x": np.nan}, "expected a number"),
        ({"arena": 1}, "from 0 to 0"),
    ],
)
def test_an_option_that_cannot_be_followed_is_refused(options, message):
    for env in (goodbot.gym.RobotEnv("carbot"), goodbot.gym.RobotVectorEnv("carbot", 2)):
        with pytest.raises(InputError, match=message):
            env.reset(options=options)


def test_same_starts_gives_every_environment_the_same_episodes():
    env = goodbot.gym.RobotVectorEnv("avoid", 20, max_episode_steps=5, info=["x"])
    seen = [env.reset(seed=1, options={"same_starts": True})[1]["x"]]
    seen += [env.step(np.ones((20, 2)))[4]["x"] for _ in range(20)]
    assert not np.ptp(seen, axis=1).any() and seen[0][0] != seen[6][0]
    assert np.ptp(env.reset(seed=1)[1]["x"]) > 0.5


@pytest.mark.parametrize("mode", ["SameStep", "Disabled"])
def test_the_other_ways_to_reset_live_the_same_episodes(mode):
    task, count = task_from(EVERYTHING, {"episode.steps": 12}), 20
    action = np.tile([1, 0.8], (count, 1))

    def episodes(mode):
        env = goodbot.gym.RobotVectorEnv(task, count, autoreset_mode=mode)
        lives, over = [[tuple(each)] for each in env.reset(seed=2)[0]], np.zeros(count, bool)
        for _ in range(60):
            seen, _, terminated, truncated, info = env.step(action)
            over, firsts = terminated | truncated, seen
            if mode == "Disabled":
                firsts = env.reset(options={"reset_mask": over})[0]
                assert (firsts[~over] == seen[~over]).all()
            for index, life in enumerate(lives):
                if over[index] and mode != "NextStep":
                    life.append(tuple(info.get("final_obs", seen)[index]))
                life.append(tuple(firsts[index]))
        return [life[:60] for life in lives]

    assert episodes(mode) == episodes("NextStep")


def test_a_python_reward_takes_the_place_of_the_rules():
    def reward(signals):
        return signals["x"] + 10 * signals["reached"]

    options = {"info": ["x", "reached"], "reward": reward}
    vector = gymnasium.make_vec("goodbot/carbot-v0", 200, max_episode_steps=20, **options)
    vector.reset(seed=0)
    vector.action_space.seed(0)
    reached = 0
    for _ in range(20):
        _, rewards, _, _, info = vector.step(vector.action_space.sample())
        assert (rewards == reward(info)).all()
        reached += info["reached"].sum()
    assert reached > 0
    assert not vector.step(vector.action_space.sample())[1].any()
    single = gymnasium.make("goodbot/carbot-v0", **options)
    single.reset(seed=0)
    _, value, _, _, info = single.step(0)
    assert value == reward(info)


def opponents_path(task, **options):
    """Meters that the opponent moves while the agent stands still."""
    env = goodbot.gym.RobotVectorEnv(task, 1, info=["opponent_x", "opponent_y"], **options)
    infos = [env.reset(seed=0)[1], *(env.step(np.zeros((1, 2)))[4] for _ in range(5))]
    places = np.array([list(info.values()) for info in infos])
    return np.linalg.norm(np.diff(places, axis=0), axis=1).sum()


def test_the_first_script_stands_in_for_self_play():
    assert opponents_path("sumo") == opponents_path("sumo", opponent="charge") > 0
    assert opponents_path(goodbot.load_task("sumo").model_copy(update={"scripts": {}})) > 0


def test_the_opponent_is_a_script_or_a_brain(tmp_path):
    blank = goodbot.blank_brain(goodbot.load_task("soccer"))
    brain = blank.with_genome(np.ones_like(blank.genome))
    brain.save(tmp_path / "brain.json")
    assert opponents_path("soccer", opponent="still") == 0
    saved = opponents_path("soccer", opponent=str(tmp_path / "brain.json"))
    assert saved == opponents_path("soccer", opponent=brain) > 0.05


@pytest.mark.parametrize(
    ("task", "message"), [("sumo", r"'chrage'.*charge"), ("avoid", "avoid has no opponent")]
)
def test_an_opponent_that_cannot_be_had_is_refused(task, message):
    with pytest.raises(InputError, match=f"opponent: .*{message}"):
        goodbot.gym.RobotEnv(task, opponent="chrage")


def test_a_changed_task_is_registered_under_a_name_of_its_own():
    task = goodbot.load_task("avoid").changed({"episode.steps": 2})
    with pytest.raises(InputError, match="give another as name="):
        goodbot.gym.register(task)
    env = gymnasium.make(goodbot.gym.register(task, "brief"))
    env.reset(seed=0)
    assert [env.step([0, 0])[3] for _ in range(2)] == [False, True]


def test_an_opponent_that_is_no_brain_is_refused():
    with pytest.raises(InputError, match=r"such as run\.brain"):
        goodbot.gym.RobotEnv("sumo", opponent=3)
