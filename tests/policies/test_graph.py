import numpy as np
import pytest
import torch

from rondo_core.arena import PlayingArea
from rondo_core.errors import RondoError
from rondo_core.policy_file import PolicyFile
from rondo_core.rules import BLUE
from rondo_core.surroundings import Inbox, Viewpoint, overheard, surroundings
from rondo_core.tracking import Tracks
from rondo_policies.adapters.features import OWN
from rondo_policies.adapters.speech import DRAFTS, WORDS
from rondo_policies.algorithms.teacher_student import LATENT
from rondo_policies.config.settings import Training
from rondo_policies.networks.encoders import SteeringEncoder
from rondo_policies.policy import export
from rondo_policies.policy.policy import Policy
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.env.scenario import Scenario
from tests.policies.runs import learner, provenance, train, trainer, weights, world

SWARM = {"robot": {"planar": True}, "teams": [5, 3], "density": {}, "senses": {"range": 3}}
NETWORK = {"encoder": "graph", "local": True, "message": 3}
STEERING = NETWORK | {"encoder": "steering", "radial": True}
CASES = {
    "swarm": (SWARM, NETWORK),
    "crowd": (SWARM, STEERING),
    "crowd of drones": ({"robot": {"name": "crazyflie"}}, STEERING | {"message": 0}),
    "drones": ({"robot": {"name": "crazyflie"}}, {"encoder": "graph"}),
    "tracking": ({"game": {"name": "tracking"}}, {"encoder": "graph"}),
}


def made(case, seed=0):
    torch.manual_seed(seed)
    values, network = CASES[case]
    priors = dict.fromkeys(["approach", *(["quarry", "spacing", "search"] if case == "swarm" else [])], True)
    policy = Policy(Scenario.model_validate(values), Training(network=network, priors=priors), BLUE).requires_grad_(
        False
    )
    policy.students[0].actor[-1].weight.mul_(10)  # So that the command depends on all that it reads.
    for encoder in policy.students[0].sets.values():
        if isinstance(encoder, SteeringEncoder):
            encoder.proposal.reset_parameters()
    return policy


def sensed(policy, **changes):
    scenario = Scenario.model_validate(policy.scenario.model_dump(mode="json") | changes)
    env, robots = Environment(scenario, 2, 0, Compute()), sum(scenario.teams)
    said = torch.rand(2, robots, policy.message_size), torch.rand(2, robots) < 0.8
    inbox = Inbox(*said, env.state.position, env.state.heading)
    return by_robot(env.readings(BLUE, inbox if policy.message_size else None))


@pytest.mark.parametrize("case", CASES)
def test_the_order_of_neighbours_changes_nothing(case):
    policy = made(case)
    readings = sensed(policy)
    memory = torch.zeros(len(readings["walls"]), policy.memory_size)
    expected = policy(readings, memory)
    for signal in (signal for signal in policy.signals if signal.is_set):
        rows = torch.cat([readings[signal.name], torch.zeros_like(readings[signal.name])], 1)
        shuffled = readings | {signal.name: rows[:, torch.randperm(rows.shape[1])]}
        torch.testing.assert_close(policy(shuffled, memory), expected, atol=1e-4, rtol=0)
        assert not torch.allclose(policy(readings | {signal.name: rows[:, :0]}, memory)[1], expected[1])


@pytest.mark.parametrize(("mates", "rivals", "speed"), [(4, 3, 0.2), (4, 3, 0), (0, 2, 0.2), (0, 0, 0)])
@pytest.mark.parametrize("near_walls", [False, True])
@pytest.mark.parametrize("case", ["swarm", "crowd"])
def test_turning_and_moving_the_world_changes_nothing_in_a_robots_frame(case, mates, rivals, speed, near_walls):
    """Walls do not move with it: so any motion far from them, and a quarter turn of the square arena near them."""
    policy, rng, bodies = made(case, mates), np.random.default_rng(rivals), 1 + mates + rivals
    position, heading, velocity, obstacles = rng.uniform(-1.5, 1.5, (4, 1, bodies, 2)).view(complex)[..., 0]
    arena = policy.scenario.arena.model_copy(update={"size": (4, 4) if near_walls else (200, 200)})
    team = np.arange(1 + mates)
    viewpoints = [Viewpoint(robot, team, np.arange(1 + mates, bodies)) for robot in team]
    present = np.ones((1, bodies), bool)
    words, odometry = rng.uniform(-1, 1, (1, bodies, 5)), torch.full((len(team), 2), float(speed))

    def commands(turn, shift):
        tracks = Tracks(position * turn + shift, heading / abs(heading) * turn, speed * velocity * turn, None)
        pillars = obstacles[:, :mates] * turn + shift
        area, senses = PlayingArea(arena), policy.scenario.senses
        inbox = Inbox(words, present, tracks.position, tracks.heading)
        around = [
            surroundings(tracks, present, pillars, each, area, senses) | overheard(tracks, present, each, senses, inbox)
            for each in viewpoints
        ]
        readings = {name: torch.tensor(np.stack([each[name] for each in around])).float() for name in around[0]}
        memory = torch.zeros(len(team), policy.memory_size)
        for _ in range(3):
            command, memory = policy(readings | {"odometry": odometry, "last_command": odometry}, memory)
        return command, memory

    expected = commands(1, 0)
    assert expected[0].abs().sum() > 0.01
    looks_to_the_centre = not rivals and not policy.settings.priors.search
    for quarter in range(1, 4):
        turn, shift = np.exp(7j * rng.random()), complex(*rng.uniform(-60, 60, 2))
        motion = (1j**quarter, 0) if near_walls else (turn, 0 if looks_to_the_centre else shift)
        torch.testing.assert_close(commands(*motion), expected, atol=1e-3, rtol=0)


def test_an_untrained_steering_policy_proposes_no_course():
    policy = Policy(Scenario.model_validate(SWARM), Training(network=STEERING), BLUE)
    readings, student = sensed(policy), policy.students[0]
    embedding = student.embed(policy.adapter.observe(readings, torch.zeros(len(readings["walls"]), 2))[0])
    assert len(student.sets.courses) == 3 and not any(embedding[:, course].any() for course in student.sets.courses)


def test_a_proposal_is_in_axes_that_point_at_its_member():
    encoder = SteeringEncoder(3, 8, 0, 2).requires_grad_(False)
    encoder.proposal.bias[:2] = torch.tensor([2.0, 1.0])
    to_the_left_and_absent = torch.tensor([[[0.0, 1, 1], [0, 0, 0]]])
    assert encoder(to_the_left_and_absent, torch.zeros(1, 0))[0, -2:].tolist() == pytest.approx([-1 / 1.25, 2 / 1.25])


def test_every_evader_is_seen_with_the_teammates_round_it():
    policy = made("crowd")
    readings = {name: rows[:1] for name, rows in sensed(policy, density=None, arena={"size": [90, 90]}).items()}
    readings["opponents"] = torch.tensor([[[2.0, 0, 0, 0, 1], [0, 2, 0, 0, 1]]])

    def seen(mate):
        parts = policy.adapter.features(readings | {"teammates": torch.tensor([[[*mate, 0, 0, 1.0]]])}, torch.eye(1, 2))
        return parts["opponents"][0]

    behind_the_first, behind_the_second = seen([2.5, 0.2]), seen([-0.2, 2.5])
    alike = torch.isclose(behind_the_first[0], behind_the_second[1], atol=1e-4)
    assert (~alike).sum() <= 4, "only its bearing and the robot's own velocity may differ"
    assert not torch.allclose(behind_the_first[1], behind_the_second[1], atol=0.1)


def test_words_made_by_the_speaker_are_those_that_training_makes_at_the_listener():
    run = trainer(scenario=SWARM | {"sensors": {"message_loss": 0}}, network=NETWORK, steps=8)
    student, before = run.runners[0].policy.students[0], weights(run.runners[0].policy.students[0].voice)
    train(run, 1)
    assert not torch.equal(weights(student.voice), before)
    parts = dict(run.runners[0].env.get_observations().clone())
    spoken = {name: values for name, values in parts.items() if name != DRAFTS} | {WORDS: student.words(parts[DRAFTS])}
    assert parts[DRAFTS].shape[-1] == parts[OWN].shape[-1] and parts[DRAFTS].any()
    torch.testing.assert_close(student.embed(spoken), student.embed(parts))


def test_the_critic_takes_another_team_size():
    small, large = (trainer(scenario=SWARM | {"teams": teams}, network=NETWORK) for teams in ([2, 1], [9, 7]))
    observations = {**large.runners[0].env.get_observations(), LATENT: torch.zeros(72, 32)}
    learner(large).critic.load_state_dict(learner(small).critic.state_dict())
    torch.testing.assert_close(learner(small).critic(observations), learner(large).critic(observations))


@pytest.mark.slow
@pytest.mark.parametrize("network", [NETWORK, STEERING])
def test_the_file_takes_any_number_of_neighbours_and_says_its_message(network, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "CHECK_STEPS", 20)
    run = trainer(scenario=SWARM, network=network)
    policy = run.runners[0].policy.requires_grad_(False)
    export.export(policy, provenance(run), tmp_path / "swarm.onnx")
    file = PolicyFile(tmp_path / "swarm.onnx")
    for changes in ({"teams": [1, 1]}, {"teams": [60, 50], "senses": {"neighbours": 20}}):
        readings = sensed(policy, **changes)
        memory = file.blank_memory(len(readings["walls"]))
        for ours, theirs in zip(policy(readings, torch.from_numpy(memory)), file.run(readings, memory), strict=True):
            np.testing.assert_allclose(theirs, ours, atol=1e-3)
    np.testing.assert_allclose(np.hypot(*file.spec.message(theirs)[:, :2].T), 1, atol=1e-4)


@pytest.mark.parametrize(("scenario", "encoder"), [(SWARM, "mlp"), (CASES["tracking"][0], "graph")])
def test_robots_that_are_out_of_play_teach_nothing(scenario, encoder):
    run = trainer(scenario=scenario, network={"encoder": encoder}, turnover={"fewest": [1, 1]})
    away = ~world(run).alive[:, world(run).teams[BLUE]].flatten()
    assert np.isfinite(list(train(run, 1).values())).all()
    assert away.any() and not learner(run).acted[0, away].any() and learner(run).acted[0, ~away].all()


def test_what_has_no_place_in_a_game_is_refused():
    with pytest.raises(RondoError, match="message is for pursuit"):
        trainer(scenario=CASES["tracking"][0], network={"message": 2})
    with pytest.raises(RondoError, match="one role, and one body"):
        trainer(network={"message": 2}, roles=("a", "b"))
    with pytest.raises(RondoError, match=r"teacher needs the learner's training\.network\.local"):
        trainer(network={"local": True}, kickstart={"teachers": ["pursuit"]})
    with pytest.raises(RondoError, match=r"teacher needs the learner's training\.network\.radial"):
        trainer(network={"local": True}, kickstart={"teachers": ["pursuit-swarm"]})
    with pytest.raises(ValueError, match="set local to true"):
        Training(network={"radial": True})
    with pytest.raises(ValueError, match="must be wider than 2"):
        Training(network={"encoder": "steering", "embedding": 2})


@pytest.mark.parametrize(
    ("mate", "far_velocity", "chosen"),
    [
        pytest.param([-2, -2, 0.2, 0], [0, 0], [1, 0], id="the nearest"),
        pytest.param([0, 1.6, 0.2, 0], [0, 0], [0, 1.2], id="the one with a teammate behind it"),
        pytest.param([0, 1.6, 0, 0], [0, 0], [1, 0], id="not one with a wreck behind it"),
        pytest.param([-2, -2, 0.2, 0], [0, -0.3], [0, 1.2], id="the one that is coming"),
    ],
)
def test_in_a_swarm_a_pursuer_picks_the_evader_that_it_can_catch(mate, far_velocity, chosen):
    policy = made("swarm")
    readings = {name: rows[:1] for name, rows in sensed(policy).items()}
    readings["opponents"] = torch.tensor([[[1.0, 0, 0, 0, 1], [0, 1.2, *far_velocity, 1]]])
    readings["teammates"] = torch.tensor([[[*mate, 1.0]]])
    focus = policy.adapter.follow(torch.zeros(1, 2), readings)
    assert focus[0].tolist() == pytest.approx(chosen)
    assert policy.adapter.scope("scripted", policy.adapter.features(readings, focus)).item() == (chosen == [1, 0])
