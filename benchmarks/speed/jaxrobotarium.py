"""JaxRobotarium's predator-prey, stepped without learning. This runs in the peers' environment."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp

from benchmarks.speed.tuning import calls_per_second, cores, fastest

PREDATORS = 3
SUBSTEPS = 3
"""Of 33 ms, for Rondo's control rate of 10 Hz. Its own recipes take 30, and add a controller and a barrier."""
STEPS = 20
"""In one compiled call."""


def stepping(checkout: str, worlds: list[int]) -> dict[str, Any]:
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", cores())
    sys.path += [checkout, str(Path(checkout, "jaxrobotarium", "robotarium_python_simulator"))]
    from jaxrobotarium import PredatorPrey

    env = PredatorPrey(PREDATORS, action_type="Continuous", update_frequency=SUBSTEPS)
    return fastest(partial(_rate, env), ({"worlds": each} for each in worlds))


def _rate(env: Any, worlds: int) -> float:
    """World steps a second, with rewards, observations and resets, and the worlds shared out over the cores."""

    def step(world: tuple[Any, Any, Any], _: None) -> tuple[tuple[Any, Any, Any], None]:
        key, state, total = world
        key, for_twists, for_step = jax.random.split(key, 3)
        twists = jax.random.uniform(for_twists, (PREDATORS, 2), minval=-1) * jnp.array([0.2, 3.0])
        observations, state, rewards, _, _ = env.step(for_step, state, dict(zip(env.agents, twists, strict=True)))
        # XLA drops whatever nothing reads.
        return (key, state, total + sum(each.sum() for each in jax.tree.leaves((observations, rewards)))), None

    keys = jax.random.split(jax.random.key(0), (cores(), worlds // cores()))
    batch = jax.pmap(jax.vmap(lambda key: (key, env.reset(key)[1], jnp.zeros(()))))(keys)
    advance = jax.pmap(jax.vmap(lambda world: jax.lax.scan(step, world, length=STEPS)[0]))

    def call() -> None:
        nonlocal batch
        batch = jax.block_until_ready(advance(batch))

    return keys.size * STEPS * calls_per_second(call, warm_up=2)
