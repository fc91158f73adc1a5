"""What splats show along any rays. Each counts where a ray passes nearest its centre; they blend in that order."""

import numpy as np
import torch
import warp as wp
from scipy.spatial.transform import Rotation

from rondo_calibration.room.splats.cloud import FAINTEST, Splats
from rondo_sim.common.kernels import Kernel

wp.set_module_options({"enable_backward": False, "fast_math": True})

NEAREST = 24
"""So many splats are sorted in each pass along a ray."""
OPAQUE = 0.02
"""With less light than this left to come through, a ray stops."""
FAR = 1e6
Row = wp.types.vector(NEAREST, wp.float32)
Indices = wp.types.vector(NEAREST, wp.int32)


@wp.struct
class Cloud:
    tree: wp.uint64
    centres: wp.array(dtype=wp.vec3)
    to_unit: wp.array(dtype=wp.mat33)
    opacities: wp.array(dtype=float)
    colours: wp.array(dtype=wp.vec3)


@wp.kernel
def _trace(
    first: int,
    cloud: Cloud,
    reach: float,
    origins: wp.array(dtype=wp.vec3),
    directions: wp.array(dtype=wp.vec3),
    out: wp.array2d(dtype=float),
) -> None:
    ray = first + wp.tid()
    origin, direction = origins[ray], directions[ray]
    colour, light, done, front, depth = wp.vec3(), float(1.0), float(0.0), float(FAR), float(FAR)
    while light > OPAQUE and done < reach:
        distances, opacities, indices, index = Row(reach), Row(), Indices(), int(0)
        query = wp.bvh_query_ray(cloud.tree, origin + done * direction, direction)
        while wp.bvh_query_next(query, index, distances[NEAREST - 1] - done):
            start, way = cloud.to_unit[index] * (origin - cloud.centres[index]), cloud.to_unit[index] * direction
            distance = -wp.dot(start, way) / wp.dot(way, way)
            if distance > done and distance < distances[NEAREST - 1]:
                opacity = cloud.opacities[index] * wp.exp(-0.5 * wp.length_sq(start + distance * way))
                if opacity >= FAINTEST:
                    place = int(NEAREST - 1)
                    while place > 0 and distances[wp.max(place - 1, 0)] > distance:
                        distances[place] = distances[place - 1]
                        opacities[place] = opacities[place - 1]
                        indices[place] = indices[place - 1]
                        place -= 1
                    distances[place] = distance
                    opacities[place] = opacity
                    indices[place] = index
        for each in range(NEAREST):
            colour += light * opacities[each] * cloud.colours[indices[each]]
            light *= 1.0 - opacities[each]
            front = wp.where(light < 0.8, wp.min(front, distances[each]), front)
            depth = wp.where(light < 0.5, wp.min(depth, distances[each]), depth)
        done = distances[NEAREST - 1]
    for channel in range(3):
        out[ray, channel] = colour[channel]
    out[ray, 3] = light
    out[ray, 4] = depth
    out[ray, 5] = front


class Tracer:
    def __init__(self, splats: Splats, device: str = "cpu") -> None:
        self._device, self._background = torch.device(device), splats.colours.mean(0)
        axes = Rotation.from_quat(splats.rotations).as_matrix().astype(np.float32)
        # Float32 loses a ray's place in a splat that is far thinner than it is wide.
        deviations = np.maximum(splats.deviations, splats.deviations.max(1, keepdims=True) / 100)
        visible = np.sqrt(2 * np.log(splats.opacities / FAINTEST).clip(0))[:, None]
        extents = visible * np.linalg.norm(axes * deviations[:, None], axis=2)

        def array(values: np.ndarray, kind: type) -> wp.array:
            return wp.array(values, dtype=kind, device=device)

        self._tree = wp.Bvh(array(splats.centres - extents, wp.vec3), array(splats.centres + extents, wp.vec3))
        self._cloud = cloud = Cloud()
        cloud.tree, cloud.centres = self._tree.id, array(splats.centres, wp.vec3)
        cloud.to_unit = array(axes.mT / deviations[..., None], wp.mat33)
        cloud.opacities, cloud.colours = array(splats.opacities, float), array(splats.colours, wp.vec3)

    def __call__(
        self, origins: np.ndarray, directions: np.ndarray, reach: float = FAR
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For rays `[..., 3]`: colours, and the distances at which half and a fifth of the light is stopped."""
        origins, directions = np.broadcast_arrays(origins, directions)
        rays = [
            torch.tensor(each.reshape(-1, 3), dtype=torch.float32).to(self._device) for each in (origins, directions)
        ]
        out = torch.empty(len(rays[0]), 6, device=self._device)
        Kernel(_trace, len(out), self._device, nanoseconds=10_000)(self._cloud, reach, *rays, out)
        seen = out.cpu().numpy().reshape(*origins.shape[:-1], 6)
        return seen[..., :3] + seen[..., 3:4] * self._background, seen[..., 4], seen[..., 5]
