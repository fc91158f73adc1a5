"""Rondo's Python API, and the `rondo` command. The names in `__all__` are public, and every module is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rondo_core import Policy, RondoError, read_log
from rondo_launch.api import evaluate, load_policy, parallel_env, play, train, vec_env

if TYPE_CHECKING:
    from rondo_policies.adapters.adapter import Adapter, AdapterWrapper
    from rondo_policies.algorithms.algorithm import Algorithm
    from rondo_policies.networks.encoders import Encoder
    from rondo_sim.env.reward_terms import Step
    from rondo_sim.sensors.sensor import Sensor
    from rondo_sim.tasks.custom.game import Game
    from rondo_sim.tasks.skill import Skill
    from rondo_sim.tasks.task import Task, Verdict
    from rondo_sim.world.embodiments.embodiment import Embodiment
    from rondo_sim.world.embodiments.flying import Flying
    from rondo_sim.world.embodiments.legged import Legged
    from rondo_sim.world.embodiments.vehicle import Vehicle
    from rondo_sim.world.embodiments.wheeled import Wheeled
    from rondo_sim.world.state import Scene, TrueScene

_INTERFACES = {
    "Adapter": "rondo_policies.adapters.adapter",
    "AdapterWrapper": "rondo_policies.adapters.adapter",
    "Algorithm": "rondo_policies.algorithms.algorithm",
    "Embodiment": "rondo_sim.world.embodiments.embodiment",
    "Encoder": "rondo_policies.networks.encoders",
    "Flying": "rondo_sim.world.embodiments.flying",
    "Game": "rondo_sim.tasks.custom.game",
    "Legged": "rondo_sim.world.embodiments.legged",
    "Scene": "rondo_sim.world.state",
    "Sensor": "rondo_sim.sensors.sensor",
    "Skill": "rondo_sim.tasks.skill",
    "Step": "rondo_sim.env.reward_terms",
    "Task": "rondo_sim.tasks.task",
    "TrueScene": "rondo_sim.world.state",
    "Vehicle": "rondo_sim.world.embodiments.vehicle",
    "Verdict": "rondo_sim.tasks.task",
    "Wheeled": "rondo_sim.world.embodiments.wheeled",
}
"""Their modules load torch, which `rondo --help` must not."""

__all__ = [
    "Adapter",
    "AdapterWrapper",
    "Algorithm",
    "Embodiment",
    "Encoder",
    "Flying",
    "Game",
    "Legged",
    "Policy",
    "RondoError",
    "Scene",
    "Sensor",
    "Skill",
    "Step",
    "Task",
    "TrueScene",
    "Vehicle",
    "Verdict",
    "Wheeled",
    "evaluate",
    "load_policy",
    "parallel_env",
    "play",
    "read_log",
    "train",
    "vec_env",
]


def __getattr__(name: str) -> Any:
    if name not in _INTERFACES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(_INTERFACES[name]), name)
