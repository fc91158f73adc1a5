"""A run must go on after the files that it reused have been tidied away, or replaced by a later Rondo's."""

import logging
from collections.abc import Sequence

from rondo_assets import shipped_policies
from rondo_core.code_names import code_file, names_code
from rondo_core.settings import merged
from rondo_policies.config.priors import MOTIONS
from rondo_policies.config.settings import Training
from rondo_policies.policy.trained import Trained, locate
from rondo_sim.players.lineup import BUILT_IN

log = logging.getLogger(__name__)


def is_lost(name: str) -> bool:
    path = code_file(name) if names_code(name) else None if name in BUILT_IN else locate(name)
    return path is not None and not path.exists()


def without_lost_files(settings: Training) -> Training:
    """Each one that is gone is named. So is a shipped teacher that has other reference motions than the run."""

    def moves_alike(name: str) -> bool:
        theirs = Trained.load(name).policy if name in shipped_policies() else None
        if theirs and theirs.kit[0].legs and (theirs.settings.priors.residual ^ settings.priors.residual) & MOTIONS:
            log.warning("Going on without %s, which now has other priors than the run.", name)
            return False
        return True

    def found(names: Sequence[str]) -> list[str]:
        lost = [name for name in names if is_lost(name)]
        for name in lost:
            log.warning("Going on without %s, which is gone.", name)
        return [name for name in names if name not in lost]

    left = {
        "kickstart": {"teachers": list(filter(moves_alike, found(settings.kickstart.teachers)))},
        "logged_starts": {"logs": found(settings.logged_starts.logs)},
        "experience": {"runs": found(settings.experience.runs)},
    }
    return Training.model_validate(merged(settings.model_dump(), left))
