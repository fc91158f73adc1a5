"""Small trainers, and ways to look inside them."""

from pathlib import Path

import torch

from rondo_core.policy_file import Provenance
from rondo_policies.config.settings import Training
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute
from rondo_sim.env.scenario import Scenario


def soccer(teams=(1, 1), seconds=1.0):
    return {"game": {"name": "soccer", "seconds": seconds}, "teams": teams}


def trainer(seed=0, scenario=None, folder=Path("unused"), state=None, **settings):
    settings = Training.model_validate({"worlds": 8} | settings)
    return Trainer(Scenario.model_validate(scenario), settings, seed, Compute(), folder, state)


def learner(run):
    return run.runners[0].algorithm.learners[0]


def world(run):
    return run.runners[0].env.env


def weights(module):
    return torch.cat([each.detach().flatten() for each in module.parameters()])


def provenance(run):
    recipe = world(run).scenario.model_dump(mode="json") | {"training": run.settings.model_dump(mode="json")}
    return Provenance(recipe=recipe, seed=0, commit="none", minutes=2, samples=run.samples, hardware="test")


def train(run, iterations):
    for _ in range(iterations):
        curves = run.iterate(0)
        run.snapshot_if_due(lambda: provenance(run))
    return curves


def saved(run, path):
    Checkpoint(provenance=provenance(run), policies=run.policies, trainer=run.state()).save(path)
    return path


def collect(run):
    """One rollout, not yet learned from."""
    env, algorithm, steps = run.runners[0].env, learner(run), []
    observations = env.get_observations()
    with torch.no_grad():
        for _ in range(run.settings.steps):
            observations, rewards, dones, extras = env.step(algorithm.act(observations))
            algorithm.process_env_step(observations, rewards, dones, extras)
            steps.append((rewards, observations, extras["outcome"]))
        algorithm.compute_returns(observations)
    return steps
