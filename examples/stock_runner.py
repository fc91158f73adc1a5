"""A learner of your own: rsl-rl's stock PPO learns pursuit from raw readings, and Rondo exports it.

python examples/stock_runner.py
"""

import torch
from rsl_rl.runners import OnPolicyRunner

import rondo_launch as rondo

SETTINGS = {"opponent_speed": 1.0}
NETWORK = {"class_name": "MLPModel", "hidden_dims": [64, 64], "obs_normalization": True}
RUNNER = {
    "num_steps_per_env": 24,
    "obs_groups": {"actor": ["policy"], "critic": ["policy", "privileged"]},
    "algorithm": {"class_name": "PPO", "num_learning_epochs": 3},
    "actor": NETWORK | {"distribution_cfg": {"class_name": "GaussianDistribution"}},
    "critic": NETWORK | {},
}


def main(iterations=100, worlds=128, episodes=200):
    torch.manual_seed(0)
    env = rondo.vec_env("pursuit", worlds=worlds, settings=SETTINGS)
    runner = OnPolicyRunner(env, RUNNER, device=str(env.device))

    def win_rate(policy):
        return rondo.evaluate("pursuit", policy=policy, episodes=episodes, settings=SETTINGS)["win_rate"]

    before = win_rate(env.controller(runner.get_inference_policy()))
    runner.learn(iterations, init_at_random_ep_len=True)
    after = win_rate(env.export(runner.get_inference_policy(), "stock.onnx"))
    print(f"It won {before:.0%} of episodes before training, and stock.onnx wins {after:.0%}.")


if __name__ == "__main__":
    main()
