"""What the simulator node simulates for a deployment. It needs the whole of Rondo, and no ROS."""

from pathlib import Path
from typing import Any

from rondo_core.camera import Camera
from rondo_core.errors import RondoError
from rondo_core.games.custom import CustomRules
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import RED, TEAM_NAMES
from rondo_core.settings import validate
from rondo_ros.config.deployment import Deployment
from rondo_sim.config.dynamics import read_dynamics
from rondo_sim.env.extensions import adopt_stored_code
from rondo_sim.env.scenario import Scenario
from rondo_sim.robots.loading import RobotChoice, load_robot
from rondo_sim.tasks.custom.loading import game_of


def simulated_scenario(deployment: Deployment) -> Scenario:
    """The first policy's recipe, with the roster's teams, game and arena."""
    lineup, roster = deployment.lineup, deployment.roster
    keys = Scenario.model_fields.keys() - {"rewards", "reward_terms", "team", "density", "terrain"}
    values = {key: value for key, value in lineup.lead.spec.provenance.recipe.items() if key in keys}
    if code := deployment.options.code:
        adopt_stored_code(lineup.lead.spec.provenance.recipe | {"training": {}, "reward_terms": {}}, code.split(","))
    if isinstance(deployment.game, CustomRules) and not lineup.lead.spec.rules_graph:
        game_of(deployment.game)  # A task may build the world, so that cannot be done without its code.
    values |= {"teams": (len(roster.blue), len(roster.red)), **deployment.match_config.model_dump()}
    values |= _cameras(deployment)
    if plant := deployment.options.plant:
        values["dynamics"] = read_dynamics(Path(plant).expanduser())
    if values.get("team", "blue") != lineup.lead.spec.team:
        values |= {"dynamics": values.get("opponent_dynamics"), "opponent_dynamics": values.get("dynamics")}
    scenario = validate(Scenario, values, f"the recipe in {lineup.lead.path}")
    red_speeds = []
    for robot in lineup.driven:
        spec, side = lineup.spec(robot.name), roster.side_of(robot.name)
        body = scenario.robots(side)[roster.shirt_of(robot.name)]
        spec.require_robot(body.name, lineup.policy(robot.name).path)
        if side == RED and body.drive.takes_twists:
            red_speeds.append(spec.limits.high[0] / load_robot(RobotChoice(name=str(body.spec))).drive.max_speed)
    if not red_speeds or len(red_speeds) < len(roster.red):  # A scripted robot keeps the recipe's speed.
        return scenario
    return scenario.model_copy(update={"opponent_speed": deployment.kind.real_speed(red_speeds)})


def other_camera(deployment: Deployment, scenario: Scenario) -> Camera | None:
    """That of the side which is not the scenario's own."""
    policy = _seeing(deployment).get(1 - scenario.side)
    return policy.spec.camera if policy else None


def _seeing(deployment: Deployment) -> dict[int, PolicyFile]:
    """For each side that plays from cameras, a policy that does."""
    seeing: dict[int, PolicyFile] = {}
    for robot in deployment.lineup.driven:
        if (policy := deployment.lineup.policy(robot.name)).spec.camera:
            first = seeing.setdefault(deployment.roster.side_of(robot.name), policy)
            if first.spec.camera != policy.spec.camera:
                raise RondoError(
                    f"{first.path} and {policy.path} differ in their camera; the simulator gives teammates the same"
                )
    return seeing


def _cameras(deployment: Deployment) -> dict[str, Any]:
    """The scenario's `camera` and `team`. The first policy that plays from a camera gives the rooms and the looks."""
    if not (seeing := _seeing(deployment)):
        return {"camera": None}
    side, policy = next(iter(seeing.items()))
    team, camera = TEAM_NAMES[side], policy.spec.camera
    assert camera is not None
    vision = (policy.spec.provenance.recipe.get("camera") or {}) | camera.model_dump(exclude={"neck"})
    # A recipe names the user's own rooms by their paths on the machine that trained it.
    beside = {room: policy.path.with_name(Path(room).name) for room in vision.get("rooms", ["plain"])}
    rooms = [str(copy) if Path(room).is_absolute() and copy.is_file() else room for room, copy in beside.items()]
    return {"team": team, "camera": vision | {"rooms": rooms}}
