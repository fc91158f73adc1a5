"""Recipes of earlier versions, in today's terms."""

from typing import Any, Final

from rondo_core.games.custom import CustomRules
from rondo_policies.config.settings import Training
from rondo_sim.env.scenario import Scenario

RECIPE_VERSION: Final = 2


def from_version_1(scenario: Scenario, training: Training) -> Training:
    """Version 1 did not name its priors, and had every one that applied. Its cameras played one side.

    What `training` does name comes first.
    """
    implied, given = implied_by_version_1(scenario, training), training.model_dump(exclude_unset=True)
    sections = {key: implied[key] | given.get(key, {}) for key in ("priors", "sight")}
    return Training.model_validate(implied | given | sections)


def implied_by_version_1(scenario: Scenario, training: Training) -> dict[str, Any]:
    legs, custom = bool(scenario.kit(scenario.side)[0].legs), isinstance(scenario.game, CustomRules)
    camera, local = bool(scenario.camera), training.network.local
    applies = {
        "approach": not legs,
        "quarry": local,
        "spacing": local,
        "search": local or custom,
        "claim": custom,
        "facing": camera and not legs,
        "gait": legs,
        "getup": legs,
        "gaze": camera and legs,
    }
    priors: dict[str, dict] = {name: {} for name in applies if applies[name]}
    return {
        "priors": priors,
        "adapter": "targets" if custom else None,
        "sight": {"either_side": not (camera and scenario.task.sides_alike)},
    }
