"""Meshes of any usual format and density, made small enough to simulate and draw."""

import logging
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import mujoco
import numpy as np

MAX_BYTES = 200_000_000
MOST_FACES = 3000
FORMATS = (".stl", ".obj", ".dae", ".ply", ".glb")
UNSEEN, UNFELT = "mesh left out/", "solid left out/"
"""A site whose name begins so stands where a visual mesh could not be read, or one that collides."""


def embed_meshes(spec: mujoco.MjSpec, locate: Callable[[str], Path | None]) -> list[tuple[str, bool]]:
    """Put each mesh's vertices in the model, in place of its file.

    One that cannot be read is left out with its geoms. Returns why, and whether anything collides as it.
    """
    faults = []
    for mesh in (mesh for mesh in spec.meshes if mesh.file):
        mesh.name = mesh.name or Path(mesh.file).stem
        geoms = [geom for geom in spec.geoms if geom.meshname == mesh.name]
        path = locate(mesh.file) if geoms else None
        if path and path.suffix.lower() == ".msh":  # MuJoCo's own.
            mesh.file = str(path)
        elif path and (shape := _read(path, path.stat().st_mtime_ns)):
            mesh.file, mesh.content_type = "", ""
            mesh.uservert, mesh.userface = shape[0].ravel(), shape[1].ravel()
            if all(geom.parent.explicitinertial or not geom.density for geom in geoms):
                mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # Any other needs a volume.
        else:
            if geoms:
                why = f"is no mesh of up to {MAX_BYTES:,} bytes in {', '.join(FORMATS)}" if path else "is not there"
                faults.append((f"{mesh.file}, which {why}", any(map(collides, geoms))))
            for geom in geoms:
                name = f"{UNFELT if collides(geom) else UNSEEN}{len(spec.sites)}"
                geom.parent.add_site(name=name, group=5)
                for pair in (pair for pair in spec.pairs if geom.name in (pair.geomname1, pair.geomname2)):
                    spec.delete(pair)
                spec.delete(geom)
            spec.delete(mesh)
    return faults


def collides(geom: mujoco.MjsGeom) -> bool:
    return bool(geom.contype or geom.conaffinity)


def lacking(model: mujoco.MjModel, *kinds: str) -> np.ndarray:
    """The bodies of which such a mesh was left out."""
    return model.site_bodyid[[model.site(site).name.startswith(kinds) for site in range(model.nsite)]]


def thinned(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By clustering on a grid. Each cell keeps its outermost vertex, so that the convex hull hardly shrinks."""
    low, high = vertices.min(0), vertices.max(0)
    order = np.argsort(-np.square((vertices - (low + high) / 2) / (high - low + 1e-12)).sum(1), kind="stable")
    vertices, faces = vertices[order], np.argsort(order)[faces]
    cells = 1e5 if len(faces) <= MOST_FACES else 96.0  # The first only joins vertices that coincide.
    while True:
        grid = ((vertices - low) * (cells / (high - low).max())).astype(np.int64)
        _, first, cluster = np.unique(_keys(grid), return_index=True, return_inverse=True)
        vertices, faces = vertices[np.sort(first)], np.argsort(np.argsort(first))[cluster][faces]
        faces = faces[(faces != np.roll(faces, 1, 1)).all(1)]
        faces = faces[np.sort(np.unique(_keys(np.sort(faces, 1)), return_index=True)[1])]
        if len(faces) <= MOST_FACES:
            return vertices, faces
        cells *= np.clip(np.sqrt(MOST_FACES / len(faces)), 0.5, 0.85)


def _keys(triples: np.ndarray) -> np.ndarray:
    return triples.astype(np.int64) @ [1, 2**21, 2**42]


@lru_cache(maxsize=512)
def _read(path: Path, modified: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Vertices in metres, and faces. `modified` only tells the cache of an edit."""
    import trimesh

    if path.suffix.lower() not in FORMATS or path.stat().st_size > MAX_BYTES:
        return None
    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        with path.open("rb") as file:
            scene = trimesh.load_scene(file, path.suffix[1:].lower(), process=False, skip_materials=True)
        parts = []
        for node in scene.graph.nodes_geometry:
            transform, name = scene.graph[node]
            if isinstance(part := scene.geometry[name], trimesh.Trimesh):
                unit = trimesh.units.unit_conversion(part.units or "meters", "meters")
                parts.append((unit * trimesh.transform_points(part.vertices, transform), part.faces))
        vertices, faces = trimesh.util.append_faces(*zip(*parts, strict=True))
    except Exception:  # Each format's reader has errors of its own.
        return None
    if len(vertices) < 4 or not np.isfinite(vertices).all() or not np.ptp(vertices, axis=0).any():
        return None
    vertices, faces = thinned(vertices, faces)
    return (vertices, faces) if len(vertices) >= 4 and len(faces) else None
