"""How closely a match that is restarted from its log follows the log, with no pushes in either."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rondo_launch.matches.restart import start_at
from rondo_launch.matches.sides import side
from rondo_launch.recipes.recipe import load_recipe
from rondo_replay.match.match import Match, load_match
from rondo_sim.backends import Compute
from rondo_sim.run.match import play


def place(match: Match, time: float) -> complex:
    return match.tracks["blue1"].at(np.array([time]))[0][0]


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", nargs="?", default="soccer-1v1")
    parser.add_argument("--moments", type=int, default=20)
    args = parser.parse_args()
    recipe, sides = load_recipe(args.recipe, ["randomisation.push_speed=0"]), (side(args.recipe), "scripted")
    errors: dict[str, list[float]] = {"restarted": [], "with_blank_memory": [], "standing_still": []}
    with TemporaryDirectory() as folder:
        play(recipe, *sides, 2 * args.moments + 2, 0, Compute(), path := Path(folder, "match.mcap"))
        match = load_match([path])
        for at in range(2, 2 * args.moments + 1, 2):
            if not any(episode.start <= at < episode.end - 1 for episode in match.episodes):
                continue
            start = start_at(match, at, recipe, sides)
            for name, each in (("restarted", start), ("with_blank_memory", replace(start, memories={}))):
                play(recipe, *sides, 1, 0, Compute(), path, each)
                errors[name].append(abs(place(load_match([path]), 1) - place(match, at + 1)))
            errors["standing_still"].append(abs(place(match, at) - place(match, at + 1)))
    medians = {name: round(float(np.median(metres)), 3) for name, metres in errors.items()}
    print(json.dumps({"moments": len(errors["restarted"]), "median_metres_apart_after_1_s": medians}))
