"""A policy, a roster and hardware profiles, checked against each other. Every node starts from this."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from rondo_core.errors import RondoError
from rondo_core.guard import Guard
from rondo_core.log.format import Entrant, MatchInfo
from rondo_core.policy_file import PolicyFile
from rondo_core.profile import PoseTopic, Profile, read_profile
from rondo_core.rules import robot_names
from rondo_core.settings import Settings, suggest, validate
from rondo_ros.fields import FieldMap
from rondo_ros.roster import Member, Roster, read_roster

PROFILES = Path(__file__).parent / "profiles"
DERIVED_READINGS = ("last_command", "walls", "teammates", "opponents", "obstacles")
"""Worked out from poses and from the robot's own commands, so no profile gives them a topic."""


class Options(Settings):
    """The nodes' ROS parameters, which are also the launch files' arguments."""

    policy: str = ""
    """The policy file; by default, the roster's."""
    profile: str = ""
    """A shipped hardware profile or a YAML file, for every robot; by default, the roster's."""
    roster: str = ""
    """A YAML file; by default, the teams and arena that the policy trained with, all under motion capture."""
    logs: str = "runs/matches"
    """The folder for match logs."""
    use_sim_time: bool = False
    """Follow /clock, which the simulator then publishes."""
    seed: int = Field(0, ge=0)
    """Of the simulator's worlds."""
    speed: float = Field(1.0, gt=0, le=100)
    """Simulated seconds in a real one; any but 1 needs use_sim_time."""


@dataclass(frozen=True)
class Hardware:
    """One robot's profile, fitted to the policy's inputs and output."""

    command: FieldMap
    readings: dict[str, FieldMap]
    profile: Profile


@dataclass(frozen=True)
class PoseSource:
    topic: str
    settings: PoseTopic
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """x, y and yaw of the messages' frame, in the arena's."""


class Deployment:
    def __init__(self, options: Options) -> None:
        self.options = options
        roster_path = Path(options.roster).expanduser()
        self._folder = roster_path.parent
        roster = read_roster(roster_path) if options.roster else None
        if options.policy:
            self.policy = PolicyFile(Path(options.policy).expanduser())
        elif roster and roster.policy:
            self.policy = PolicyFile(self._folder / Path(roster.policy).expanduser())
        else:
            raise RondoError("no policy is named; give policy:=FILE, or a roster with the key 'policy'")
        spec = self.policy.spec
        self.roster = roster = roster or self._roster_of_training()
        self.period = 1 / spec.control_rate
        self.game = spec.game.model_copy(update=roster.game.model_dump(exclude_unset=True))
        changes = {**roster.arena.model_dump(exclude_unset=True), "obstacles": len(roster.obstacles)}
        self.arena = spec.arena.model_copy(update=changes)
        self.timeout = roster.guard.timeout
        if options.roster and self.timeout < 2 * self.period:
            raise RondoError(
                f"{roster_path}: guard.timeout should be at least two control periods, {2 * self.period:g} s"
            )
        self.guard = Guard(spec.limits, self.arena, roster.guard)
        self.robots = {member.name: member for member in roster.robots}
        self.logs = Path(options.logs).expanduser()

    def hardware(self, name: str) -> Hardware:
        """Of a robot that the policy drives."""
        blues = [member.name for member in self.roster.blue]
        if name not in blues:
            raise RondoError(f"the namespace '{name}' is not a blue robot of the roster; {suggest(name, blues)}")
        path = self._profile_path(self.robots[name])
        profile, spec = read_profile(path), self.policy.spec
        self.policy.require_robot(profile.robot)
        readings = {}
        for signal in (signal for signal in spec.readings if signal.name not in DERIVED_READINGS):
            if signal.name not in profile.readings:
                raise RondoError(f"{path}: readings has no '{signal.name}', which the policy needs")
            source = f"{path}: readings.{signal.name}"
            readings[signal.name] = FieldMap(profile.readings[signal.name], signal, source)
        return Hardware(FieldMap(profile.command, spec.outputs[0], f"{path}: command"), readings, profile)

    def pose_sources(self) -> dict[str, PoseSource]:
        """For each robot and each obstacle that is not fixed, by its name in the log."""
        sources, mocap = {}, self.roster.mocap
        for name, member in self.robots.items():
            if member.start is None:
                sources[name] = PoseSource(mocap.resolve(member.mocap or name), mocap)
                continue
            path = self._profile_path(member)
            if (pose := read_profile(path).pose) is None:
                raise RondoError(f"{path} has no 'pose', which {name} needs since the roster gives it a 'start'")
            sources[name] = PoseSource(pose.resolve(name), pose, member.start)
        for name, obstacle in zip(self.arena.obstacle_names, self.roster.obstacles, strict=True):
            if obstacle.mocap:
                sources[name] = PoseSource(mocap.resolve(obstacle.mocap), mocap)
        return sources

    def match_info(self) -> MatchInfo:
        policy, spec = self.policy, self.policy.spec
        blue = [
            Entrant(
                name=robot.name,
                team=0,
                radius=spec.radius,
                player=policy.path.name,
                policy_sha256=policy.sha256,
            )
            for robot in self.roster.blue
        ]
        red = [Entrant(name=robot.name, team=1, radius=spec.radius) for robot in self.roster.red]
        return MatchInfo(
            source="ros",
            game=self.game,
            arena=self.arena,
            robots=(*blue, *red),
            control_rate=spec.control_rate,
            recipe=spec.provenance.recipe,
        )

    def _roster_of_training(self) -> Roster:
        spec = self.policy.spec
        if "teams" not in spec.provenance.recipe:
            raise RondoError(f"{self.policy.path} does not say which teams it trained with; give roster:=FILE")
        blues, reds = spec.provenance.recipe["teams"]
        names = robot_names((blues, reds))
        values = {"blue": names[:blues], "red": names[blues:], "obstacles": spec.arena.obstacle_names}
        return validate(Roster, {**values, "referee": False}, self.policy.path)

    def _profile_path(self, member: Member) -> Path:
        choice = self.options.profile or member.profile or self.roster.profile or self.policy.spec.robot
        if choice.endswith((".yaml", ".yml")) or "/" in choice:
            return (Path() if self.options.profile else self._folder) / Path(choice).expanduser()
        shipped = sorted(path.stem for path in PROFILES.glob("*.yaml"))
        if choice not in shipped:
            raise RondoError(f"no profile '{choice}' is shipped, and it is no YAML file; {suggest(choice, shipped)}")
        return PROFILES / f"{choice}.yaml"
