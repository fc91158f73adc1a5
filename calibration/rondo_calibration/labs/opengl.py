"""OpenGL without a screen, for MuJoCo's renderer."""

import importlib
import os
import sys

from rondo_core.errors import RondoError


def load_headless() -> None:
    """Import MuJoCo, on Linux with EGL unless MUJOCO_GL says otherwise. Only its first import reads that."""
    if sys.platform == "linux":
        os.environ.setdefault("MUJOCO_GL", "egl")
    try:
        importlib.import_module("mujoco")
    except (AttributeError, OSError, RuntimeError) as error:  # PyOpenGL meets a missing library with AttributeError.
        raise no_opengl(error) from None


def no_opengl(cause: Exception) -> RondoError:
    return RondoError(
        f"MuJoCo cannot start OpenGL with MUJOCO_GL={os.environ.get('MUJOCO_GL', '')} ({cause}); on Debian or Ubuntu, "
        "install libegl1, libegl-mesa0 and libgl1-mesa-dri, and set MUJOCO_GL=egl"
    )
