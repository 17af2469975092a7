"""Heat flow in a square plate whose edges are held at zero. Nothing here names a GPU or the CPU."""

import math

import gpuarray as xp

__all__ = ["diffuse", "main"]


def diffuse(plate: xp.ndarray, steps: int, rate: float) -> xp.ndarray:
    """The temperatures after some explicit time steps. `rate` must be at most 1/4."""
    plate = plate.copy()
    inner = plate[1:-1, 1:-1]
    for _ in range(steps):
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        inner += rate * (around - 4 * inner)
    return plate


def main() -> None:
    """Cool a plate from a shape whose decay is known exactly, and compare."""
    cells, steps, rate = 128, 200, 0.2
    wave = xp.sin(xp.linspace(0, math.pi, cells + 1))
    peak = float(diffuse(wave[:, None] * wave, steps, rate).max())
    exact = (1 - 8 * rate * math.sin(math.pi / (2 * cells)) ** 2) ** steps
    print(f"On {xp.cuda.get_backend_name()}, the peak fell to {peak:.9f}. Exactly: {exact:.9f}.")
    if not math.isclose(peak, exact, rel_tol=1e-12):
        raise SystemExit("They differ.")
