"""What the nodes take a policy for while its robot runs the excitation routine."""

import copy

from rondo_core.errors import RondoError
from rondo_core.games.soccer import SoccerRules
from rondo_core.policy_file import PolicyFile
from rondo_core.readings import JOINT_VELOCITIES, Signal, own_motion, proprioception
from rondo_core.rules import by_shirt

PLAYER = "excitation"
OPEN_FLOOR = SoccerRules(goal_width=0.2, border=0.2)
"""Lines that fit any arena, for a policy that has no pitch."""


def stand_in(policy: PolicyFile, shirt: int) -> PolicyFile:
    """The policy as the nodes should see it in a routine: one blue robot that reads its own body, beside a ball."""
    spec = policy.spec.for_shirt(shirt)
    command = spec.outputs[0]
    if spec.holonomic and not spec.limits.flight:
        raise RondoError(
            f"{policy.path} is for a robot that moves any way, and the routine is for two wheels, legs or rotors"
        )
    velocities = any(signal.name == JOINT_VELOCITIES for signal in spec.readings)
    own = proprioception(command.columns, velocities) if spec.limits.poses else own_motion(command)
    trained = spec.provenance.recipe
    recipe = {key: trained[key] for key in ("robot", "sensors", "senses", "randomisation") if key in trained}
    robot, bodies = recipe.get("robot", {}), trained.get("bodies", {}).get(spec.team)
    name = by_shirt(bodies, shirt) if bodies else robot.get("name", spec.robot)
    recipe["robot"] = (robot if robot.get("name") == name else {}) | {"name": name, "planar": False}
    recipe["sensors"] = recipe.get("sensors", {}) | {"custom": [], "lidar": None}
    recipe["randomisation"] = recipe.get("randomisation", {}) | {"push_speed": 0}
    changes = {
        "inputs": (*own, Signal(name="memory", shape=(2,))),
        "bodies": (),
        "message_size": 0,
        "camera": None,
        "game": spec.game if isinstance(spec.game, SoccerRules) else OPEN_FLOOR,
        "rules_graph": "",
        "team": "blue",
        "arena": spec.arena.model_copy(update={"objects": (), "obstacles": 0, "walls": ()}),
        "provenance": spec.provenance.model_copy(update={"recipe": recipe}),
    }
    other = copy.copy(policy)
    other.spec = spec.model_copy(update=changes)
    return other
