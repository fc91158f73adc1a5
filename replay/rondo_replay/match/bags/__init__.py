"""Bags from `ros2 bag record`, for any command that reads logs. No ROS is needed."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rondo_core.log.reader import Translator


def add_bag_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("for a bag from `ros2 bag record`")
    group.add_argument("--profile", help="the hardware profile that names its topics: a shipped one, or a YAML file")
    group.add_argument("--roster", type=Path, metavar="FILE", help="the roster that names its teams and rigid bodies")


def bag_translator(args: Namespace) -> "Translator | None":
    """For `read_log`. None if neither argument was given."""
    if not (args.profile or args.roster):
        return None
    from rondo_replay.match.bags.translation import translate
    from rondo_replay.match.bags.wiring import Wiring

    return partial(translate, Wiring(args.profile, args.roster))
