"""The part of a recipe that says what learns, and how."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, model_validator

from rondo_core.code_names import CodeName, named_or_code, names_code
from rondo_core.settings import Settings, merged
from rondo_policies.config.priors import Priors
from rondo_sim.env.turnover import TurnoverSettings
from rondo_sim.players.lineup import BUILT_IN
from rondo_sim.world.arenas import ArenaRange

Width = Annotated[int, Field(ge=1, le=4096)]
Share = Annotated[float, Field(ge=0, le=1)]
Sources = Annotated[tuple[str, ...], Field(max_length=1000)]
HEADS = 4
"""Of attention, in a graph encoder."""
COURSE = 2
"""The width of a course, which is a planar velocity."""
PHASED = (
    *("steps", "epochs", "minibatches", "kl", "discount", "gae_lambda", "entropy", "final_exploration", "persistence"),
    *("push_factor", "backend", "turnover", "arenas", "league", "curriculum", "student_share", "game"),
)


class Network(Settings):
    encoder: Annotated[str, named_or_code("pooled", "graph", "steering", "mlp")] = "pooled"
    """How each set of neighbours becomes one vector."""
    local: bool = False
    """In pursuit: whether it ignores distant walls and sees the others round its quarry, as any arena needs."""
    radial: bool = Field(False, exclude_if=lambda radial: not radial)
    """With `local`: whether it sees each neighbour in axes that point at it, and the others round every evader."""
    message: int = Field(0, ge=0, le=64)
    """In pursuit and hide-and-seek: the number of learned words that each robot sends to its teammates."""
    embedding: Width = 24
    """Width that each set of neighbours is pooled to."""
    memory: Width = 48
    latent: Width = 32
    hidden: tuple[Width, ...] = Field((96, 64), min_length=1, max_length=8)
    """Layers of the actor and of the critic."""

    @model_validator(mode="after")
    def _pieces_fit(self) -> "Network":
        if self.radial and not self.local:
            raise ValueError("radial is a kind of local; set local to true, or radial to false")
        if self.encoder == "steering" and self.embedding <= COURSE:
            raise ValueError(f"a steering encoder's embedding ends with a course, and must be wider than {COURSE}")
        if self.encoder == "graph" and self.embedding % HEADS:
            raise ValueError(f"embedding is shared among {HEADS} heads, and must be a multiple of {HEADS}")
        return self


class BarrierSettings(Settings):
    enabled: bool = True
    """Whether the policy keeps itself off teammates, walls and obstacles."""
    margin: float = Field(0.02, ge=0, le=1)
    """Added to each robot's radius for noise and delay, in metres."""
    on_legs: bool = Field(False, exclude_if=lambda on: not on)
    """Whether a robot on legs has one too, on its pace and against teammates alone."""
    blind_steps: int = Field(0, ge=0, le=10, exclude_if=lambda steps: not steps)
    """In tracking: it keeps so far from teammates that it could drive on for this many steps without sensing them."""


class EstimatorSettings(Settings):
    """How a policy with a camera sees, and how that is fitted to the true positions."""

    kind: Literal["tracker", "multi-tracker", "pixels"] = Field("tracker", exclude_if=lambda kind: kind == "tracker")
    """A tracker of one member of each set, or of several, in front of the networks that motion capture would feed;
    or one network from pixels to the action."""
    either_side: bool = Field(True, exclude_if=bool)
    """Where the sides are alike, whether it learns to play both."""
    learning_rate: float = Field(2e-3, gt=0, le=0.1)
    """It holds for a third of the budget, and then falls to a twentieth."""
    batch: int = Field(256, ge=1)
    """Frames in each of its updates."""
    epochs: int = Field(1, ge=1, le=100)
    """A tracker's passes over each rollout's frames."""
    memory: int = Field(128, ge=4, le=4096, multiple_of=4, exclude_if=lambda width: width == 128)
    """From pixels, the width of the memory of what it has seen."""
    recall: float = Field(2.0, ge=0, exclude_if=lambda weight: weight == 2)
    """From pixels, the weight of that memory's fit to where things are."""
    strange_rooms: Share = Field(0.4, exclude_if=lambda share: share == 0.4)
    """From pixels, the share of episodes in which the simulated detector cannot tell the ends apart, or is misled."""
    curiosity: float = Field(0.0, ge=0, exclude_if=lambda weight: not weight)
    """From pixels, the weight of a loss that turns a head to what that memory is wrong about."""
    fixed_head: tuple[float, float] | None = Field(None, exclude_if=lambda angles: angles is None)
    """From pixels, a pan and a tilt at which a head is held."""

    @property
    def from_pixels(self) -> bool:
        return self.kind == "pixels"

    @property
    def simulated(self) -> bool:
        """Whether the worlds that are not rendered see through a simulated detector, and not by motion capture."""
        return self.kind != "tracker"

    def rate(self, progress: float) -> float:
        return self.learning_rate * min(1.0, 1.55 - 1.5 * progress)


class League(Settings):
    """Whom a team trains against. The worlds that `latest` and `pool` leave play the fixed `opponents`."""

    opponents: Sources = Field(("scripted",), min_length=1)
    """`scripted`, `varied`, `random`, controllers or policies. They are also the pool's first members."""
    latest: Share = 0.0
    """Share of worlds that play the other side's newest weights; in soccer with one learner, its own."""
    pool: Share = 0.0
    """Share of worlds that play the pool."""
    snapshot_samples: int = Field(1_000_000, ge=1)
    """A snapshot of each learner joins the pool this often."""
    courts: int = Field(4, ge=1, le=64)
    """How many of the pool's members play at a time."""
    hardness: float = Field(2.0, ge=0, le=10)
    """A member is drawn in proportion to its recent score against the learner, to this power."""
    sides: Literal["one", "parallel", "alternate"] = "one"
    """Whether the other side learns too, with its own policy and critic: at the same time, or in turns."""
    turn: int = Field(20, ge=1)
    """Updates in a turn, under `alternate`."""
    other_worlds: float = Field(1.0, gt=0, le=16, exclude_if=lambda share: share == 1)
    """Where both sides learn, the other side plays in this many worlds for each of `worlds`."""

    @model_validator(mode="after")
    def _shares_fit(self) -> "League":
        if self.latest + self.pool > 1 + 1e-9:
            raise ValueError("latest and pool are shares of the worlds, and must add up to at most 1")
        if self.sides != "one" and not self.latest + self.pool:
            raise ValueError("the two sides would never meet; set latest or pool above 0")
        return self


class Shaping(Settings):
    anneal: bool = False
    """Whether the weight of shaping falls to 1 less the best win rate so far against the fixed opponents."""
    floor: Share = 0.1
    """The least that it falls to."""


class CurriculumSettings(Settings):
    """Easier games against the fixed opponents: they are slowed, and the learner starts well placed."""

    kind: Literal["none", "levels", "alp-gmm"] = "none"
    slowest: Share = 0.5
    """The opponents' speed in the easiest game, as a share of their own."""
    levels: int = Field(5, ge=2, le=100)
    promotion: Share = 0.75
    """The win rate at which `levels` moves up."""


class Kickstart(Settings):
    teachers: Sources = ()
    """Policies, controllers or `scripted`, whose actions the learner is drawn towards."""
    weight: float = Field(0.5, gt=0)
    fade: float = Field(0.3, gt=0, le=1)
    """The share of the budget over which the weight falls to zero."""
    copy_first: Share = 0.0
    """The share of the budget, at its start, in which the learner only copies its teachers."""


class LoggedStarts(Settings):
    logs: Sources = ()
    """Match logs whose moments episodes start from."""
    share: Share = 0.5
    """Of episodes, at first."""
    seconds: float = Field(10.0, gt=0)
    """Such an episode is cut short after this long."""
    fade: float = Field(0.5, gt=0, le=1)
    """The share of the budget over which `share` falls to zero."""


class Experience(Settings):
    record: int = Field(0, ge=0, le=10_000)
    """How many rollouts this run keeps for later ones, spread over its budget."""
    runs: Sources = ()
    """Run folders whose kept rollouts are mixed in."""
    weight: float = Field(0.3, gt=0)


class Phase(Settings):
    """Other values for some of the keys of `training`, from a point in the run on."""

    model_config = ConfigDict(extra="allow")
    after: int = Field(ge=1)
    """In samples."""
    rewards: dict[str, float] = Field(default_factory=dict)
    """Other weights for the terms of the recipe's `rewards`."""

    @model_validator(mode="after")
    def _may_change(self) -> "Phase":
        changes = self.model_extra or {}
        if fixed := changes.keys() - set(PHASED):
            raise ValueError(f"{min(fixed)} cannot change within a run; a phase may set rewards, {', '.join(PHASED)}")
        league = changes.get("league", {})
        named = League.model_validate(league)
        if "sides" in league or not set(named.opponents) <= set(BUILT_IN):
            raise ValueError(f"a phase keeps league.sides, and its league.opponents are among {', '.join(BUILT_IN)}")
        return self


class Training(Settings):
    algorithm: Annotated[str, named_or_code("ppo")] = "ppo"
    scheme: Literal["concurrent", "two-stage", "student-only"] = "concurrent"
    samples: int = Field(6_000_000, ge=1)
    """The budget, in control steps of one robot. Schedules run over it."""
    worlds: int = Field(256, ge=2, le=1_000_000)
    steps: int = Field(16, ge=2, le=1024)
    """Control steps in each world between updates."""
    epochs: int = Field(2, ge=1, le=100)
    minibatches: int = Field(4, ge=1, le=1024)
    learning_rate: float = Field(1e-3, gt=0, le=0.1)
    """At the start; it then adapts to keep each update's KL divergence near `kl`."""
    kl: float = Field(0.02, gt=0, le=1)
    """Falls to a fifth of this over the budget."""
    discount: float = Field(0.99, gt=0, lt=1)
    normalise_rewards: bool = False
    """Whether rewards are divided by the spread of their discounted sums, so that their unit does not matter."""
    gae_lambda: float = Field(0.92, ge=0, le=1)
    clip: float = Field(0.2, gt=0, le=1)
    entropy: float = Field(0.001, ge=0, le=1)
    action_decay: float = Field(0.0, ge=0, le=10, exclude_if=lambda weight: not weight)
    """Weight of a loss on the square of the mean action. Far beyond a limit, noise no longer finds the way back."""
    exploration: float = Field(0.4, gt=0, le=10)
    """Initial standard deviation of actions, where 1 is full speed."""
    final_exploration: float | None = Field(None, ge=0.05, le=10)
    """If set, a ceiling on it that falls from `exploration` to this over the budget."""
    persistence: float = Field(0.9, ge=0, lt=1)
    """Correlation of exploration noise from one step to the next."""
    joint_persistence: float = Field(0.5, ge=0, lt=1)
    """The same, for the noise on the joints of a robot on legs."""
    keep_footwork: bool = Field(False, exclude_if=lambda keep: not keep)
    """On legs, whether the joints move as the warm start's do, without noise, and only the steering learns."""
    scattered_starts: Share = Field(0.0, exclude_if=lambda share: not share)
    """The share of episodes that begin with everything anywhere, as in the midst of play."""
    fallen_starts: Share | None = None
    """If set, the share of robots on legs that begin an episode on the floor, whatever the game says."""
    crouched_starts: Share = Field(0.0, exclude_if=lambda share: not share)
    """The share that begin crouched, in place of either."""
    arched_starts: float = Field(0.3, ge=0, le=0.75, exclude_if=lambda share: share == 0.3)
    """The share of those that lean far back from flat feet."""
    harness: float = Field(0.0, ge=0, le=0.9, exclude_if=lambda share: not share)
    """The most of a robot's weight that a rope at its shoulders carries at first. It slackens as the run goes on."""
    push_factor: float = Field(1.0, ge=0, le=10, exclude_if=lambda factor: factor == 1)
    """On `randomisation.push_speed`, in training alone. A robot that seldom falls learns little from its falls."""
    student_share: float = Field(0.25, gt=0, lt=1)
    """Under `concurrent`, the share of worlds that the student plays; under `two-stage`, of the budget."""
    imitation: float = Field(1.0, ge=0)
    """Weight of the student's fit to the teacher's latent, against its own policy gradient."""
    mixed_precision: bool = Field(False, exclude_if=lambda mixed: not mixed)
    """Whether PPO runs the hidden layers in bfloat16, on a processor that has it."""
    backend: Literal["planar"] | None = Field(None, exclude_if=lambda backend: not backend)
    """In place of the usual one, unless the command names one, or it cannot simulate the model."""
    capture: bool = Field(False, exclude_if=lambda capture: not capture)
    """Whether rollouts and updates are replayed as CUDA graphs. On a CPU it changes nothing."""
    checkpoint_seconds: float = Field(20.0, ge=0)
    network: Network = Network()
    adapter: Annotated[str, named_or_code("targets")] | None = None
    """A lab's own, round the usual one; or in a lab's game `targets`, which shows the networks only those."""
    observations: tuple[CodeName, ...] = Field((), max_length=64)
    """A lab's functions from readings to further features."""
    priors: Priors = Priors()
    barrier: BarrierSettings = BarrierSettings()
    sight: EstimatorSettings = EstimatorSettings()
    roles: tuple[Annotated[str, Field(pattern=r"^\w{1,32}$")], ...] = Field(("all",), min_length=1, max_length=64)
    """A name for each robot of the team; the last also names all further ones. Each name has networks of its own."""
    game: dict[str, Any] = Field(default_factory=dict, exclude_if=lambda keys: not keys)
    """Other values for keys of the recipe's `game`, in training alone."""
    turnover: TurnoverSettings = TurnoverSettings()
    arenas: ArenaRange = Field(ArenaRange(), exclude_if=lambda arenas: arenas == ArenaRange())
    league: League = League()
    shaping: Shaping = Shaping()
    curriculum: CurriculumSettings = CurriculumSettings()
    warm_start: str | None = None
    """A policy whose weights to start from, of any team size."""
    kickstart: Kickstart = Kickstart()
    logged_starts: LoggedStarts = LoggedStarts()
    experience: Experience = Experience()
    phases: tuple[Phase, ...] = Field((), max_length=16, exclude_if=lambda phases: not phases)
    """Such as a longer horizon and other arenas, once the basics are learned."""

    def begun(self, samples: int) -> list[Phase]:
        """In order. Each builds on those before it."""
        return sorted((phase for phase in self.phases if phase.after <= samples), key=lambda phase: phase.after)

    def at(self, samples: int) -> "Training":
        """What holds after so many samples."""
        begun = self.begun(samples)
        if not begun:
            return self
        values = self.model_dump(include=set(PHASED))
        for phase in begun:
            values = merged(values, phase.model_extra or {})
        changed = Training.model_validate(values)
        return self.model_copy(update={key: getattr(changed, key) for key in PHASED})

    @property
    def exported_code(self) -> list[str]:
        """The lab's code that becomes part of the policy file."""
        return list(filter(names_code, [*self.observations, self.adapter or "", self.network.encoder]))

    def student_squads(self, squads: int) -> int:
        """How many of a side's squads the student plays, unless it plays them in stages."""
        share = min(max(round(self.student_share * squads), 1), squads - 1)
        return share if (self.algorithm, self.scheme) == ("ppo", "concurrent") else squads

    def afresh(self, league: League) -> "Training":
        """For another team in that league: one role, and nothing from earlier runs."""
        own = ("roles", "warm_start", "kickstart", "logged_starts", "experience")
        return self.model_copy(update={key: getattr(Training(), key) for key in own} | {"league": league})

    @model_validator(mode="after")
    def _pieces_fit(self) -> "Training":
        for phase in self.phases:
            self.at(phase.after).model_copy(update={"phases": ()})._pieces_fit()  # type: ignore[operator]
        if self.algorithm != "ppo" and (self.kickstart.teachers or self.experience.runs or self.experience.record):
            raise ValueError("kickstart and experience are parts of ppo; leave them out with an algorithm of your own")
        if self.scheme == "two-stage" and self.league.latest + self.league.pool:
            raise ValueError("a league's opponents are students, and two-stage has none until late; use concurrent")
        if self.experience.runs and self.scheme == "student-only":
            raise ValueError("experience.runs is learned from through the teacher, and student-only has none")
        if self.league.latest + self.league.pool > 1 - 1e-9 and (self.shaping.anneal or self.curriculum.kind != "none"):
            raise ValueError("shaping.anneal and curriculum need worlds against fixed opponents; lower league.latest")
        return self
