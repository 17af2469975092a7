"""Six more programs for run_programs.py, from other fields, by the rules of programs.py."""

import math
from typing import Any

import numpy as np
from programs import State, move, pick


# Gravity between all pairs, with leapfrog steps: outer differences, and sums along an axis.
def setup_nbody(xp: Any, scale: str) -> State:
    rng = np.random.default_rng(0)
    n = pick(scale, 96, 4096)
    position, velocity = rng.normal(size=(n, 3)), 0.1 * rng.normal(size=(n, 3))
    return move(xp, position=position, velocity=velocity, mass=rng.uniform(0.5, 1.5, n) / n)


def run_nbody(xp: Any, s: State) -> tuple[Any, ...]:
    x, v, mass, dt = s["position"].copy(), s["velocity"].copy(), s["mass"], 0.01
    for _ in range(8):
        gap = x[None, :, :] - x[:, None, :]
        pull = mass * ((gap**2).sum(axis=2) + 0.01) ** -1.5
        v += dt * (gap * pull[:, :, None]).sum(axis=1)
        x += dt * v
    return x, v, 0.5 * (mass * (v**2).sum(axis=1)).sum()


# Gray-Scott reaction and diffusion on a torus: rolls, and two fields that feed each other.
def setup_reaction(xp: Any, scale: str) -> State:
    rng = np.random.default_rng(0)
    n = pick(scale, 96, 3072)
    u, v = rng.uniform(0.5, 1, (n, n)), rng.uniform(0.1, 0.3, (n, n))
    return move(xp, u=u.astype(np.float32), v=v.astype(np.float32))


def run_reaction(xp: Any, s: State) -> tuple[Any, ...]:
    def laplacian(a: Any) -> Any:
        return xp.roll(a, 1, 0) + xp.roll(a, -1, 0) + xp.roll(a, 1, 1) + xp.roll(a, -1, 1) - 4 * a

    u, v = s["u"], s["v"]
    for _ in range(20):
        reacted = u * v * v
        u, v = (
            u + 0.16 * laplacian(u) - reacted + 0.035 * (1 - u),
            v + 0.08 * laplacian(v) + reacted - 0.095 * v,
        )
    return u, v, v.mean()


# An ensemble of Lorenz systems under Runge-Kutta: long chains on several arrays at once.
def setup_lorenz(xp: Any, scale: str) -> State:
    x, y, z = np.random.default_rng(0).uniform(5, 6, (3, pick(scale, 5000, 4_000_000)))
    return move(xp, x=x, y=y, z=z)


def run_lorenz(xp: Any, s: State) -> tuple[Any, ...]:
    def rates(x: Any, y: Any, z: Any) -> tuple[Any, ...]:
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    state, dt = [s["x"], s["y"], s["z"]], 0.002
    for _ in range(10):
        k1 = rates(*state)
        k2 = rates(*(a + 0.5 * dt * k for a, k in zip(state, k1, strict=True)))
        k3 = rates(*(a + 0.5 * dt * k for a, k in zip(state, k2, strict=True)))
        k4 = rates(*(a + dt * k for a, k in zip(state, k3, strict=True)))
        state = [
            a + dt / 6 * (p + 2 * q + 2 * r + t)
            for a, p, q, r, t in zip(state, k1, k2, k3, k4, strict=True)
        ]
    return (*state, state[2].std())


# A photograph's edges and tones: casts from bytes, colour channels, a Sobel filter, a histogram.
def setup_photo(xp: Any, scale: str) -> State:
    height, width = pick(scale, (120, 160), (4000, 6000))
    return move(xp, rgb=np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))


def run_photo(xp: Any, s: State) -> tuple[Any, ...]:
    linear = (s["rgb"].astype(xp.float32) / 255) ** 2.2
    grey = 0.2126 * linear[..., 0] + 0.7152 * linear[..., 1] + 0.0722 * linear[..., 2]
    p = xp.pad(grey, 1, mode="edge")
    gx = p[:-2, 2:] + 2 * p[1:-1, 2:] + p[2:, 2:] - p[:-2, :-2] - 2 * p[1:-1, :-2] - p[2:, :-2]
    gy = p[2:, :-2] + 2 * p[2:, 1:-1] + p[2:, 2:] - p[:-2, :-2] - 2 * p[:-2, 1:-1] - p[:-2, 2:]
    edges = xp.sqrt(gx**2 + gy**2 + 0.01)
    toned = xp.clip((grey - grey.mean()) / grey.std() * 0.2 + 0.5, 0.05, 1)
    mixed = toned * (1 - 0.5 * edges / edges.max())
    levels = xp.bincount((s["rgb"][..., 1] // 16).ravel(), minlength=16)
    return mixed, edges.mean(axis=0), levels


# Expectation-maximisation for a mixture of normals: log-sum-exp and sums down long columns.
def setup_mixture(xp: Any, scale: str) -> State:
    rng = np.random.default_rng(0)
    n, k = pick(scale, (3000, 4), (3_000_000, 8))
    return move(xp, x=rng.normal(3 * rng.integers(k, size=n), 1.0), means=3.0 * np.arange(k) + 0.5)


def run_mixture(xp: Any, s: State) -> tuple[Any, ...]:
    x, means = s["x"][:, None], s["means"]
    variances, shares, scores = xp.full_like(means, 2), xp.full_like(means, 1 / len(means)), []
    for _ in range(8):
        logs = xp.log(shares) - 0.5 * (
            xp.log(2 * math.pi * variances) + (x - means) ** 2 / variances
        )
        top = logs.max(axis=1, keepdims=True)
        total = top + xp.log(xp.exp(logs - top).sum(axis=1, keepdims=True))
        weights = xp.exp(logs - total)
        counts = weights.sum(axis=0)
        means = (weights * x).sum(axis=0) / counts
        variances = (weights * (x - means) ** 2).sum(axis=0) / counts
        shares = counts / len(x)
        scores.append(float(total.mean()))
    return means, variances, shares, xp.asarray(scores)


# A Bose-Einstein condensate by split steps: FFTs, and complex exponentials between them.
def setup_condensate(xp: Any, scale: str) -> State:
    n = pick(scale, 64, 2048)
    x, k = np.linspace(-8, 8, n, endpoint=False), 2 * np.pi * np.fft.fftfreq(n, 16 / n)
    return move(xp, x=x, k=k, psi=np.exp(-((x[:, None] - 1) ** 2 + x**2) / 4) + 0j)


def run_condensate(xp: Any, s: State) -> tuple[Any, ...]:
    x, k, psi, dt = s["x"], s["k"], s["psi"], 0.002
    trap = 0.5 * (x[:, None] ** 2 + x**2)
    drift = xp.exp(-0.5j * dt * (k[:, None] ** 2 + k**2))
    for _ in range(12):
        psi = psi * xp.exp(-0.5j * dt * (trap + 5 * xp.abs(psi) ** 2))
        psi = xp.fft.ifft2(drift * xp.fft.fft2(psi))
        psi = psi * xp.exp(-0.5j * dt * (trap + 5 * xp.abs(psi) ** 2))
    density = psi.real**2 + psi.imag**2
    return density, (density * trap).sum() / density.sum()


PROGRAMS = {
    "nbody": (setup_nbody, run_nbody),
    "reaction": (setup_reaction, run_reaction),
    "lorenz": (setup_lorenz, run_lorenz),
    "photo": (setup_photo, run_photo),
    "mixture": (setup_mixture, run_mixture),
    "condensate": (setup_condensate, run_condensate),
}
