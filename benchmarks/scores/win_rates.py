"""Who catches the scripted evader: the shipped policy and its yardsticks, on the same seed."""

import argparse
import json

from rondo_assets import POLICIES
from rondo_core.policy_file import PolicyFile
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.players.lineup import Side
from rondo_sim.run.evaluation import evaluate


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    shipped = PolicyFile(POLICIES / "pursuit.onnx")
    cases: list[tuple[Side, list[str]]] = [("random", []), ("scripted", ["teams=[1,1]"])]
    for changes in ([], ["teams=[2,1]"], ["arena.size=[4,4]"]):
        cases += [("scripted", changes), (shipped, changes)]
    for side, changes in cases:
        scores = evaluate(load_recipe("pursuit", changes), side, "scripted", args.episodes, args.seed, Compute())
        name = side if isinstance(side, str) else "shipped"
        print(json.dumps({"pursuers": name, "set": changes, **scores.flat()}), flush=True)
