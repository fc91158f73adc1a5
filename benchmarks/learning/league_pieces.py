"""What each piece of the league buys: short runs of equal samples that differ in one setting.

Each is scored in torch on held-out episodes against `scripted`, and against a shipped policy that it never met.
The pieces that reuse earlier work take it from the run `source`, which has as many samples again.
"""

import argparse
import json
from pathlib import Path

from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs import training
from rondo_launch.runs.folder import RunFolder
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.policy.trained import Trained
from rondo_sim.backends import Compute
from rondo_sim.run.evaluation import evaluate
from rondo_sim.run.match import play

PLAIN = ["league.latest=0", "league.pool=0", "shaping.anneal=false", "curriculum.kind=none", "warm_start=null"]
LEAGUE = ["league.latest=0.4", "league.pool=0.3"]
ARMS = {
    "source": ("soccer-1v1", ["experience.record=20"]),
    "plain": ("soccer-1v1", []),
    "latest": ("soccer-1v1", ["league.latest=0.5"]),
    "pool": ("soccer-1v1", ["league.pool=0.5"]),
    "anneal": ("soccer-1v1", ["shaping.anneal=true"]),
    "levels": ("soccer-1v1", ["curriculum.kind=levels"]),
    "alp-gmm": ("soccer-1v1", ["curriculum.kind=alp-gmm"]),
    "warm-start": ("soccer-1v1", ["warm_start={source}"]),
    "kickstart": ("soccer-1v1", ["kickstart.teachers=[{source}]"]),
    "logged-starts": ("soccer-1v1", ["logged_starts.logs=[{log}]"]),
    "experience": ("soccer-1v1", ["experience.runs=[{source}]"]),
    "shared": ("soccer-2v2", ["warm_start=soccer-1v1", "roles=[all]"]),
    "roles": ("soccer-2v2", ["warm_start=soccer-1v1", "roles=[first,second]"]),
    "one-side": ("pursuit-league", ["league.sides=one"]),
    "parallel": ("pursuit-league", [*LEAGUE, "league.sides=parallel"]),
    "no-kickstart": ("pursuit-league", [*LEAGUE, "league.sides=parallel", "kickstart.teachers=[]"]),
    "alternate": ("pursuit-league", [*LEAGUE, "league.sides=alternate", "league.turn=5"]),
}
STRANGERS = {"soccer-1v1": "soccer-1v1", "soccer-2v2": "soccer-2v2", "pursuit-league": "pursuit-evader"}


def trained(arm: str, out: Path, samples: int, seed: int) -> Path:
    """A run that is already in `out` is kept."""
    (name, changes), folder = ARMS[arm], RunFolder(out / f"{arm}-{seed}")
    source, log = out / f"source-{seed}", out / f"source-{seed}.mcap"
    if not folder.is_used:
        if "{" in "".join(changes):
            trained("source", out, samples, seed)
        if "{log}" in "".join(changes):
            play(load_recipe(name), Trained.load(source), "scripted", 300, seed, Compute(), log)
        paths = {"source": json.dumps(str(source)), "log": json.dumps(str(log))}
        budget = [f"samples={samples}", f"league.snapshot_samples={samples // 6}"]
        recipe = load_recipe(name, [f"training.{change.format(**paths)}" for change in PLAIN + budget + changes])
        training.start(recipe, folder, seed + 1000 * (arm == "source"), None, Compute(), exporting=False)
    if not samples <= Checkpoint.load(folder.checkpoint).trainer["samples"] < 1.1 * samples:
        raise SystemExit(f"{folder.path} was cut short, or had another budget; delete it")
    return folder.path


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    parser.add_argument("--samples", type=int, default=400_000)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--episodes", type=int, default=200, help="0 only trains")
    parser.add_argument("--out", type=Path, default=Path("runs/pieces"))
    args = parser.parse_args()
    for seed in args.seeds:
        for arm in args.arms:
            name, run = ARMS[arm][0], trained(arm, args.out.resolve(), args.samples, seed)
            figures: dict[str, object] = {"arm": arm, "seed": seed}
            for opponent in ("scripted", STRANGERS[name]) if args.episodes else ():
                scores = evaluate(load_recipe(name), Trained.load(run), side(opponent), args.episodes, 0, Compute())
                figures[opponent] = {"won": round(scores.win_rate, 3), "lost": round(scores.loss_rate, 3)}
            print(json.dumps(figures), flush=True)
