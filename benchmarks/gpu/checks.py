"""The checks by name. As a program it runs one, and writes its result to `RESULT` in the working folder."""

import json
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.gpu import learner, physics, senses, training
from benchmarks.gpu.bench import Bench, Skipped

RESULT = "result.json"
RECIPES = "pursuit", "soccer-2v2", "pursuit-swarm", "tracking", "pursuit-crazyflie", "op3-soccer", "soccer-vision"
CHECKS: dict[str, tuple[Callable[..., str], *tuple[str, ...]]] = {
    "update": (learner.update,),
    "export": (learner.exported,),
    "ranks": (learner.two_ranks,),
    "neighbours": (senses.neighbours,),
    "warp-wheels": (physics.warp, "pursuit"),
    "warp-planar": (physics.warp, "pursuit", "robot.planar=true"),
    "warp-op3": (physics.warp, "op3-walk"),
    "warp-drones": (physics.warp, "pursuit-crazyflie"),
    "graphs": (physics.graphs,),
    "camera": (senses.camera,),
    **{f"rollout-{recipe}": (training.rollout, recipe) for recipe in RECIPES},
    **{f"capture-{recipe}": (training.captured, recipe) for recipe in ("op3-walk", *RECIPES)},
    "capture-planar": (training.captured, "pursuit", "planar"),
    "train": (training.command,),
    "planar-wheels": (physics.planar, "pursuit"),
    "isaac-wheels": (physics.isaac, "pursuit"),
    "isaac-op3": (physics.isaac, "op3-walk"),
}


def result(name: str, bench: Bench) -> dict[str, Any]:
    check, *arguments = CHECKS[name]
    try:
        return {"status": "passed", "detail": check(bench, *arguments)}
    except Skipped as reason:
        return {"status": "skipped", "detail": str(reason)}
    except Exception as error:
        traceback.print_exc()
        return {"status": "failed", "detail": traceback.format_exception_only(error)[0].splitlines()[0]}


if __name__ == "__main__":
    name, device, worlds = sys.argv[1:]
    Path(RESULT).write_text(json.dumps(result(name, Bench(device, int(worlds)))), encoding="utf-8")
