"""The nodes' ROS parameters, which are also the launch files' arguments."""

from typing import Literal

from pydantic import Field

from rondo_core.settings import Settings

NO_FILE = "none"
COMMON_ARGUMENTS = ("policy", "profile", "roster", "logs", "use_sim_time")
SIMULATED = ("plant", "seed", "speed")
ARGUMENTS = {
    **dict.fromkeys(("robot", "op3"), (*COMMON_ARGUMENTS, "image_transport", "namespace", "lens", "colour")),
    "excite": (*COMMON_ARGUMENTS, "namespace", "seconds", "radius", "swing", *SIMULATED),
    "team": (*COMMON_ARGUMENTS, "image_transport", "opponent"),
    "sim": (*COMMON_ARGUMENTS, "image_transport", "opponent", "lens", "colour", "code", *SIMULATED),
}
"""The options that each launch file takes."""


class Options(Settings):
    policy: str = ""
    """The policy file; by default, the roster's."""
    opponent: str = ""
    """The other side's policy file, or for the simulator `scripted` or `file.py:function`; by default, the roster's."""
    namespace: str = ""
    """The name of the one robot that is started. `policy` is then its own, whichever its side."""
    profile: str = ""
    """A shipped hardware profile or a YAML file, for every robot; by default, the roster's."""
    roster: str = ""
    """A YAML file; by default, the teams and arena that the policy trained with, all under motion capture."""
    image_transport: Literal["", "raw", "compressed"] = ""
    """Which of a camera's topics to read: `raw` or `compressed`; by default, the roster's."""
    lens: str = ""
    """The camera_info file of the robot's camera, or `none`; by default, the roster's."""
    colour: str = ""
    """The colour file of the robot's camera, or `none`; by default, the roster's."""
    logs: str = "runs/matches"
    """The folder for match logs."""
    use_sim_time: bool = False
    """Follow /clock, which the simulator then publishes."""
    seed: int = Field(0, ge=0)
    """Of the simulator's worlds."""
    speed: float = Field(1.0, gt=0, le=100)
    """Simulated seconds in a real one; any but 1 needs use_sim_time."""
    plant: str = ""
    """A dynamics file for the simulated robots of the policy's side. With it, excite.launch.py starts a simulator."""
    code: str = ""
    """For the simulator: the Python files that the policy's recipe names for its game or sensors, with commas."""
    simulated: bool = False
    """The match is the simulator node's, so what the roster leaves out may follow from the recipe's `density`."""
    excite: bool = False
    """The robot `namespace` runs the excitation routine in place of its policy."""
    seconds: float = Field(120.0, ge=1, le=3600)
    """The routine's length."""
    radius: float = Field(0.5, ge=0.25, le=100)
    """On wheels and in the air, the routine keeps the robot's centre within this many metres of where it was armed."""
    swing: float = Field(0.3, ge=0.05, le=0.5)
    """On legs, it keeps every joint's target within this many radians of the stance."""
