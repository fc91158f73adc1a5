"""A cloud of Gaussian splats, whatever file it came from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from rondo_core.errors import RondoError

MAX_SPLATS, MIN_SPLATS = 12_000_000, 100
HARMONIC = 0.28209479177387814
"""The spherical harmonic of degree 0."""
FAINTEST = 0.02


@dataclass(frozen=True)
class Splats:
    """Each is float32 `[splat, ...]`. Colours do not depend on direction."""

    centres: np.ndarray
    deviations: np.ndarray
    """Along its three axes."""
    rotations: np.ndarray
    """Unit quaternions: x, y, z, w."""
    opacities: np.ndarray
    colours: np.ndarray

    @staticmethod
    def of(
        source: Path,
        centres: np.ndarray,
        log_deviations: np.ndarray,
        rotations: np.ndarray,
        opacities: np.ndarray,
        harmonics: np.ndarray,
    ) -> "Splats":
        """Those that are not finite, or too faint to show, are left out."""
        with np.errstate(all="ignore"):
            rotations = rotations / np.linalg.norm(rotations, axis=1, keepdims=True)
            deviations, colours = np.exp(log_deviations.clip(min=-20)), (0.5 + HARMONIC * harmonics).clip(0, 1)
            parts = [each.astype(np.float32) for each in (centres, deviations, rotations, opacities, colours)]
        kept = np.isfinite(np.column_stack(parts)).all(1) & (opacities >= FAINTEST)
        if kept.sum() < MIN_SPLATS:
            raise RondoError(f"{source} has only {kept.sum()} splats that can be seen, which is no room")
        return Splats(*(each[kept] for each in parts))

    @staticmethod
    def as_trained(
        source: Path,
        centres: np.ndarray,
        log_deviations: np.ndarray,
        rotations: np.ndarray,
        logits: np.ndarray,
        harmonics: np.ndarray,
    ) -> "Splats":
        """From the parameters that an optimiser holds, whose quaternions begin with w."""
        return Splats.of(source, centres, log_deviations, np.roll(rotations, -1, 1), expit(logits), harmonics)


def check_count(count: int, source: Path) -> None:
    if count > MAX_SPLATS:
        raise RondoError(f"{source} has {count:,} splats, over the limit of {MAX_SPLATS:,}; crop it, or export fewer")
