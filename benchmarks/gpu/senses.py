"""The camera and the search for neighbours, against their results on a CPU."""

from dataclasses import replace

import torch

from benchmarks.gpu.bench import Bench, gap
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends import Compute
from rondo_sim.common.neighbours import nearest
from rondo_sim.env.environment import Environment

LEVELS = 2
"""Of 255, by which a pixel may differ: the kernels use fast arithmetic."""
EDGES = 0.005
"""The share of pixels that may differ by more, since a ray that grazes a shape may hit it or miss."""


@torch.inference_mode()
def camera(bench: Bench) -> str:
    """One scene and one look, in a baked room, drawn on both."""
    compute = bench.warp()
    from rondo_sim.sensors.camera.augmentation import Developer, ImageAugmentation

    recipe = load_recipe("soccer-vision", ["teams=[1,1]"])
    host, device = (Environment(recipe, bench.worlds, 0, each) for each in (Compute(), compute))
    views = host.cameras.views(slice(None))
    film = ImageAugmentation(*(values[:, 0] for values in vars(host.cameras._film).values()))
    film = replace(film, noise=torch.zeros(bench.worlds))  # Its seeds are drawn on the device.
    develop = Developer(device.simulation.generator)
    expected = Developer(host.simulation.generator)(host.cameras.renderer.draw(views), film)
    views, film = bench.moved(views), bench.moved(film)

    def frames() -> torch.Tensor:
        return develop(device.cameras.renderer.draw(views), film)

    assert expected.float().std() > 10, "the frames are blank"
    unlike = float(((frames().cpu().int() - expected).abs().amax(-1) > LEVELS).float().mean())
    assert unlike <= EDGES, f"{unlike:.2%} of the pixels differ by over {LEVELS} levels, and {EDGES:.1%} may"
    return f"{unlike:.3%} of pixels differ; {bench.worlds / bench.seconds(frames, times=20):,.0f} frames/s"


@torch.inference_mode()
def neighbours(bench: Bench) -> str:
    """Among a few robots and in a crowd, against all pairs."""
    generator, count, reach = torch.Generator().manual_seed(0), 6, 3.0
    for robots in (8, 2000):
        origins, places = robots**0.5 * torch.rand(2, 2, robots, dtype=torch.complex64, generator=generator)
        present = torch.rand(2, robots, generator=generator) < 0.8
        pairs = (origins[..., None] - places[:, None]).abs()
        pairs = pairs.where(present[:, None], reach).clamp(max=reach)
        expected = pairs.topk(count, largest=False).values
        arguments = *(each.to(bench.device) for each in (origins, places, present)), count, reach
        index, distance = (each.cpu() for each in nearest(*arguments))
        gap(distance.clamp(max=reach), expected, 1e-4, "the distances")
        gap(pairs.gather(2, index.clamp(min=0)).where(index >= 0, reach), expected, 1e-4, "the neighbours' distances")
    return f"{1e3 * bench.seconds(lambda: nearest(*arguments), times=20):.1f} ms for two worlds of {robots:,}"
