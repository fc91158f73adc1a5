import json
from argparse import ArgumentParser, Namespace

HELP = "list the shipped recipes, robots, rooms and policies, and the installed games"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> int:
    from rondo_assets import shipped_policies, shipped_rooms
    from rondo_core.policy_file import PolicyFile
    from rondo_launch.recipes.recipe import load_recipe, shipped_recipes
    from rondo_sim.robots.loading import RobotChoice, load_robot, shipped_robots
    from rondo_sim.sensors.camera.room import Room
    from rondo_sim.tasks.custom.loading import installed_games

    def training(policy: PolicyFile) -> str:
        made = policy.spec.provenance
        return f"{made.samples / 1e6:.0f}M samples in {made.minutes:.0f} minutes on {made.hardware}: {policy.path}"

    shipped: dict[str, dict[str, str]] = {
        "recipes": {name: load_recipe(name).description for name in shipped_recipes()},
        "robots": {name: load_robot(RobotChoice(name=name)).description for name in shipped_robots()},
        "rooms": {name: Room.load(name).info.description for name in shipped_rooms()},
        "policies": {name: training(PolicyFile(path)) for name, path in shipped_policies().items()},
    }
    if args.json:
        print(json.dumps({kind: list(entries) for kind, entries in shipped.items()}))
        return 0
    shipped["installed games"] = installed_games()
    width = 2 + max(len(name) for entries in shipped.values() for name in entries)
    for kind, entries in shipped.items():
        if entries:
            print(kind.capitalize(), *(f"  {name:<{width}}{about}" for name, about in entries.items()), sep="\n")
    return 0
