"""Every task, by the name that recipes give it."""

from rondo_core.games.custom import CustomRules
from rondo_core.rules import GameRules
from rondo_sim.tasks.custom.loading import own_task
from rondo_sim.tasks.custom.task import GameTask
from rondo_sim.tasks.getup.task import GetUp
from rondo_sim.tasks.hide_and_seek.task import HideAndSeek
from rondo_sim.tasks.kick.task import Kick
from rondo_sim.tasks.navigation.task import Navigation
from rondo_sim.tasks.pursuit.task import Pursuit
from rondo_sim.tasks.soccer.task import Soccer
from rondo_sim.tasks.task import Task
from rondo_sim.tasks.tracking.task import Tracking
from rondo_sim.tasks.walk.task import Walk

TASKS: dict[str, type[Task]] = {
    "pursuit": Pursuit,
    "soccer": Soccer,
    "tracking": Tracking,
    "navigation": Navigation,
    "hide-and-seek": HideAndSeek,
    "walk": Walk,
    "getup": GetUp,
    "kick": Kick,
}


def task_of(rules: GameRules) -> type[Task]:
    """It imports nothing, so a stored recipe can be read without its game's code."""
    return (own_task(rules) or GameTask) if isinstance(rules, CustomRules) else TASKS[rules.name]
