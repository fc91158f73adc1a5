"""From what a user names as a player to the policy or the code behind it."""

import os
import sys
from pathlib import Path

from rondo_assets import shipped_policies
from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_launch.arguments import Player
from rondo_launch.recipes.recipe import Recipe, recipe_of_shipped
from rondo_launch.runs.folder import policy_path
from rondo_sim.players.custom import CustomController
from rondo_sim.players.lineup import BUILT_IN, Side, coded, is_coded, name_of
from rondo_sim.robots.loading import load_robot, shipped_robots


def sides(recipe: Recipe, name: str | None, policy: Player | None, opponent: Player) -> tuple[Side, Side]:
    """`policy` defaults to the one shipped for the recipe of that `name`, or else for one like it."""
    if policy is None:
        policy = name if name is not None and name in shipped_policies() else _nearest_shipped(recipe)
    own = side(policy, recipe, recipe.side)
    trained = None if isinstance(own, str) else own.spec.camera
    if trained and recipe.camera and trained != recipe.camera.on(load_robot(recipe.robot)):
        print(
            "warning: the policy trained through another lens or mounting than this recipe's; to play it as it "
            "trained, name the recipe.yaml of its run",
            file=sys.stderr,
        )
    both = own, side(opponent, recipe, 1 - recipe.side)
    for player in both:
        warn_of_other_looks(player, recipe)
    return both


def warn_of_other_looks(player: Side, recipe: Recipe) -> None:
    """A policy that has only ever seen an orange ball does not find a white one."""
    if isinstance(player, str) or not (player.spec.camera and recipe.camera):
        return
    trained = (player.spec.provenance.recipe.get("camera") or {}).get("looks", {})
    if trained != recipe.camera.model_dump(mode="json").get("looks", {}):
        print(f"warning: {name_of(player)} trained with other camera.looks than this recipe's", file=sys.stderr)


def side(player: Player, recipe: Recipe | None = None, team: int = 0) -> Side:
    """With a `recipe`, `untrained` is its policy for that team."""
    if callable(player):
        return CustomController.of(player)
    if not isinstance(player, str | os.PathLike):
        raise RondoError(f"a player should be a name, a path or a callable, not a {type(player).__name__}")
    if not (name := os.fspath(player)):
        raise RondoError("a player's name is empty; name a policy, or `scripted`")
    if name == "untrained" and recipe:
        from rondo_policies.policy.trained import Trained

        return Trained.untrained(recipe, recipe.training, team) if recipe.teams[team] else "none"
    if name in BUILT_IN or (is_coded(name) and not Path(name).exists()):
        return coded(name)
    if name.lower().endswith(".py"):
        raise RondoError(f"{name}: name its function too, as in {name}:act")
    if (path := policy_path(name, *BUILT_IN, "untrained")).suffix.lower() == ".pt":
        from rondo_policies.policy.trained import Trained

        return Trained.load(path)
    return PolicyFile(path)


def _nearest_shipped(recipe: Recipe) -> str:
    """For a recipe with no shipped policy of its own: of those for its game, the one whose recipe is nearest."""
    mend = "name a run, a file or `scripted` with --policy"
    if (robot := recipe.kit(recipe.side)[0].name) not in shipped_robots():
        raise RondoError(f"no policy is shipped for {robot}; {mend}")

    def traits(each: Recipe) -> tuple[object, ...]:
        """The weightiest first."""
        side = each.task.sides_alike or each.side
        senses = each.area.tracks(each.side), bool(each.camera)
        return side, *senses, each.kit(each.side)[0].name, bool(each.density), each.teams[each.side] == 1

    recipes = {name: recipe_of_shipped(name) for name in sorted(shipped_policies(), key=len)}
    likeness = {
        name: [ours == theirs for ours, theirs in zip(traits(recipe), traits(other), strict=True)]
        for name, other in recipes.items()
        if other.game.name == recipe.game.name and other.training.sight.from_pixels == recipe.training.sight.from_pixels
    }
    if not likeness:
        raise RondoError(f"no policy is shipped for {recipe.game.name}; {mend}")
    return max(likeness, key=likeness.__getitem__)
