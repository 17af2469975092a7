"""Labelling, measurements, binary morphology and distance transforms, timed as in ops.py.

python regions.py cupy gpuarray [--json FILE]

Noise is thresholded near the density at which its regions first span the image. Blobs are smooth.
"""

import functools
from typing import Any

import numpy as np
from harness import Cases, Put, main, scipy_module

N = 1 << 24
SHAPES = {"2-d": (4096, 4096), "3-d": (256, 256, 256)}
DENSITIES = {"2-d": 0.59, "2-d full": 0.41, "3-d": 0.31, "3-d full": 0.10}


def blobs(xp: Any, noise: Any, width: float) -> Any:
    spectrum = xp.fft.fftn(noise - 0.5)
    for axis, extent in enumerate(noise.shape):
        gain = xp.exp(-2 * (np.pi * width * xp.fft.fftfreq(extent)) ** 2).astype("f4")
        spectrum *= gain.reshape(-1, *[1] * (noise.ndim - 1 - axis))
    smooth = xp.fft.ifftn(spectrum).real
    return smooth > 0.3 * smooth.std()


def cases(name: str, xp: Any, put: Put) -> Cases:
    ndi = scipy_module(name, "ndimage")
    values = put(np.random.default_rng(0).random(N, "f4"))
    table: Cases = {}

    def labels_of(image: Any, structure: Any) -> Any:
        return ndi.label(image, structure)[0]

    def add(case: str, function: Any, *arguments: Any, moved: int = 0, **options: Any) -> None:
        table[case] = (functools.partial(function, *arguments, **options), moved * N)

    for rank, shape in SHAPES.items():
        noise, full = values.reshape(shape), np.ones((3,) * len(shape), bool)
        smooth = blobs(xp, noise, 12 if rank == "2-d" else 4)
        for kind, structure in ((rank, None), (f"{rank} full", full)):
            add(f"label noise {kind}", labels_of, noise < DENSITIES[kind], structure, moved=5)
            add(f"label blobs {kind}", labels_of, smooth, structure, moved=5)
        add(f"edt {rank}", ndi.distance_transform_edt, smooth, moved=9)
        add(f"erosion {rank}", ndi.binary_erosion, smooth, moved=2)
        if rank == "2-d":
            add("edt of few zeros", ndi.distance_transform_edt, noise > 2e-6, moved=9)
            add(
                "opening 5 times",
                ndi.binary_opening,
                smooth,
                iterations=5,
                brute_force=True,
                moved=2,
            )
            add("fill holes", ndi.binary_fill_holes, smooth, moved=2)
            for kind, image in (("noise", noise < DENSITIES[rank]), ("blobs", smooth)):
                if name == "cupy" and kind == "noise":
                    continue  # its sum over so many regions runs too long to time
                labels, count = ndi.label(image)
                for measure in ("sum_labels", "variance", "maximum"):
                    arguments = (noise, labels, xp.arange(1, count + 1))
                    add(f"{measure} {kind}", getattr(ndi, measure), *arguments, moved=8)
    return table


if __name__ == "__main__":
    main(cases)
