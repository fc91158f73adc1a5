from rondo_ros.control.supervisor import Supervisor
from rondo_ros.platforms.registry import platform_of


class Notebook:
    """A driver that notes its commands."""

    listening = True

    def __init__(self):
        self.commands = []

    def send(self, command):
        self.commands.append(command)


def supervise(deployment, name, driver=None, kind=Supervisor):
    return kind(platform_of(deployment, name, driver or Notebook()))
