"""Where a shipped policy with a camera looks, and what its memory knows, in matches against the scripted team."""

import argparse
import dataclasses
import json
from pathlib import Path

from rondo_launch.commands.options import policy_file
from rondo_launch.recipes.recipe import load_recipe
from rondo_replay.match.match import load_match
from rondo_replay.perception.gaze import summarise, watches
from rondo_replay.perception.probes import probe
from rondo_sim.backends import Compute
from rondo_sim.run.match import play


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", nargs="?", default="soccer-vision")
    parser.add_argument("--matches", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--out", type=Path, default=Path("runs/gaze"), help="for the logs, which are played only once")
    args = parser.parse_args()
    policy, matches = policy_file(args.recipe), []
    for seed in range(args.matches):  # `play` draws its worlds from other streams than training does.
        path = args.out / f"{args.recipe}-{policy.sha256[:8]}-{args.seconds:g}s-{seed}.mcap"
        if not path.exists():
            draft = path.with_suffix(".draft")
            play(load_recipe(args.recipe), policy, "scripted", args.seconds, seed, Compute(), draft)
            draft.replace(path)
        matches.append(load_match([path]))
    gaze = summarise("blue1", [each for match in matches for each in watches(match, match.info.robots[0])])
    print(json.dumps({"gaze": dataclasses.asdict(gaze), "probes": dataclasses.asdict(probe(matches, policy))}))
