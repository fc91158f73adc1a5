"""Start from an earlier policy's weights. They take sets of any size, so the teams may differ."""

from rondo_core.errors import RondoError
from rondo_policies.algorithms.kickstart import require_its_priors
from rondo_policies.perception.landmarks import ENDS
from rondo_policies.policy.policy import Policy
from rondo_policies.policy.trained import Trained, recipe_of


def warm_start(policy: Policy, source: Trained) -> None:
    """Each post takes the source's with the same role and body, or else role, or else body, or else its first.

    What the source lacks, as a walker lacks tactics, starts afresh. So does a tracker of another kind.
    """
    old = source.policy
    require_its_priors(old, policy, "training.warm_start")
    if policy.from_pixels != old.from_pixels and (old.from_pixels or not policy.kit[0].legs):
        raise RondoError(
            f"training.warm_start: {source.path} is {'' if old.from_pixels else 'not '}a pixel policy, so its networks "
            "do not fit; leave it out"
        )
    same_sight = policy.settings.sight.kind == old.settings.sight.kind
    if policy.eyes and old.eyes and same_sight:
        if policy.eyes.landmarks.names != old.eyes.landmarks.names:
            raise RondoError(
                f"training.warm_start: {source.path} tracks {', '.join(old.eyes.landmarks.names[ENDS:])}, and this "
                f"game has {', '.join(policy.eyes.landmarks.names[ENDS:])}; start from a policy without a camera"
            )
        policy.eyes.load_state_dict(old.eyes.state_dict())
    for group, student in zip(policy.groups, policy.students, strict=True):
        likeness = [(each.role == group.role, each.body == group.body) for each in old.groups]
        weights = old.students[likeness.index(max(likeness))].state_dict()
        if policy.eyes and not same_sight:  # Its doubts are about other landmarks.
            weights.pop("doubt", None)
        if policy.from_pixels:  # It has no tactics to take.
            weights = {name: values for name, values in weights.items() if name in student.state_dict()}
        try:
            student.load_state_dict(student.state_dict() | weights)
        except RuntimeError:
            if odd := {*old.scenario.sensor_signals} ^ {*policy.scenario.sensor_signals}:
                raise RondoError(
                    f"training.warm_start: {source.path} and this recipe differ in the sensor "
                    f"'{min(signal.name for signal in odd)}', so its networks do not fit; set it to null"
                ) from None
            network = recipe_of(source.spec.provenance, source.path)[1].network
            raise RondoError(
                f"training.warm_start: {source.path} has other networks; set training.network to "
                f"{network.model_dump_json()}, or name it in training.kickstart.teachers"
            ) from None
