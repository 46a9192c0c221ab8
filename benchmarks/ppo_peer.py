# /// script
# requires-python = ">=3.11"
# dependencies = ["goodbot[gym]", "stable-baselines3>=2.6"]
# [tool.uv.sources]
# goodbot = { path = "..", editable = true }
# ///
"""Stable-Baselines3's PPO on goodbot's vector environment, timed to a target.

`training_time.py` runs it. Finding out that its policy is good enough is not timed.
"""

import functools
import json
import sys

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv, VecNormalize
from to_target import HELD_OUT_SEED, Stopwatch, tuned

import goodbot
from goodbot.analysis.evaluation import evaluation_task
from goodbot.gym.vector import RobotVectorEnv

EXAMINED = 128
"""Episodes."""
CHOICES = [
    {"robots": 64, "batch_size": 512, "learning_rate": 3e-3},
    {"robots": 256, "batch_size": 1024, "learning_rate": 1e-2},
]
"""On one core, many robots and large batches make far more of a second than the defaults do."""
SETTINGS = {"n_steps": 32, "n_epochs": 4, "gamma": 0.97, "policy_kwargs": {"net_arch": [32, 32]}}


class Robots(VecEnv):
    """The vector environment, with Stable-Baselines3's own interface."""

    def __init__(self, task, count, seed):
        self.env, self._seed = RobotVectorEnv(task, count, autoreset_mode="SameStep"), seed
        super().__init__(count, self.env.single_observation_space, self.env.single_action_space)

    def reset(self):
        return self.env.reset(seed=self._seed)[0].copy()

    def step_async(self, actions):
        self._actions = actions

    def step_wait(self):
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        infos, done = [{} for _ in rewards], terminated | truncated
        for index in np.flatnonzero(done):
            infos[index]["terminal_observation"] = info["final_obs"][index]
            infos[index]["TimeLimit.truncated"] = not terminated[index]
        return observations.copy(), rewards.copy(), done, infos

    def get_attr(self, name, indices=None):
        return [getattr(self.env, name)] * self.num_envs

    def close(self):
        self.env.close()

    set_attr = env_method = env_is_wrapped = None


def mean_reward(exam, model):
    """Of the first episode of each robot, with the policy's likeliest actions."""
    observations, _ = exam.reset(seed=HELD_OUT_SEED)
    total, alive = 0.0, np.ones(EXAMINED, bool)
    while alive.any():
        actions, _ = model.predict(model.env.normalize_obs(observations), deterministic=True)
        observations, rewards, terminated, truncated, _ = exam.step(actions)
        total += rewards[alive].sum()
        alive &= ~(terminated | truncated)
    return total / EXAMINED


def run(task, target, seed, limit, robots, **settings):
    score_of = functools.partial(mean_reward, RobotVectorEnv(evaluation_task(task), EXAMINED))
    env = VecNormalize(Robots(task, robots, seed), gamma=SETTINGS["gamma"])
    model = PPO("MlpPolicy", env, seed=seed, device="cpu", **SETTINGS, **settings)
    model.set_logger(Logger(None, []))
    watch, due = Stopwatch(target, limit), 0
    while not watch.is_over:
        model.learn(1, reset_num_timesteps=False)
        if watch.seconds >= min(due, limit):
            watch.examine(score_of, model)
            due = 1.2 * watch.seconds
    return watch.result()


def main(task, target, **trials):
    torch.set_num_threads(1)
    run_it = functools.partial(run, goodbot.load_task(task), target)
    run_it(0, 0.01, **CHOICES[0])
    return tuned(run_it, CHOICES, **trials)


if __name__ == "__main__":
    print(json.dumps(main(**json.load(sys.stdin))))
