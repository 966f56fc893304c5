"""Whole programs in plain NumPy, with only the names that CuPy has too. See `programs.py`."""

import numpy as np


def make_pond(scale):
    side = {"small": 48, "gpu": 3000}[scale]
    y, x = np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    speed = 0.3 + 0.1 * np.random.default_rng(0).random((side, side))
    return np.exp(-40 * (x * x + y * y)).astype(np.float32), speed.astype(np.float32)


def ripples(xp, height, speed):
    """The wave equation between reflecting walls."""
    before, peaks = height, []
    for _ in range(40):
        p = xp.pad(height, 1, mode="edge")
        curvature = p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * height
        before, height = height, 2 * height - before + speed**2 * curvature
        peaks.append(xp.abs(height).max())
    steepness = xp.linalg.norm(xp.stack(xp.gradient(height)), axis=0)
    return height, steepness, xp.stack(peaks)


def make_cluster(scale):
    count, rng = {"small": 60, "gpu": 4000}[scale], np.random.default_rng(1)
    return rng.normal(size=(count, 3)), rng.uniform(0.5, 2, count) / count


def orbits(xp, positions, masses):
    """Stars under softened gravity, and the distribution of their separations."""
    velocities = xp.zeros_like(positions)
    for _ in range(8):
        offsets = positions[None] - positions[:, None]
        distances = xp.sqrt((offsets**2).sum(axis=2) + 0.01)
        velocities += 0.01 * (offsets * (masses / distances**3)[:, :, None]).sum(axis=1)
        positions = positions + 0.01 * velocities
    pairs = distances[xp.triu_indices(len(masses), 1)]
    centre = xp.average(positions, axis=0, weights=masses)
    return positions, centre, xp.cov(velocities.T), xp.percentile(pairs, [10, 50, 90])


def make_spectra(scale):
    count, bins = {"small": (12, 200), "gpu": (8000, 4096)}[scale]
    rng = np.random.default_rng(2)
    wavelengths = np.sort(rng.uniform(400, 700, bins))
    lines = np.exp(-(((wavelengths - rng.normal(550, 5, (count, 1))) / 4) ** 2))
    flux = 1 + wavelengths / 900 + lines + rng.normal(0, 0.05, (count, bins))
    flux[rng.random(flux.shape) < 0.002] = np.nan
    return wavelengths, flux


def line_survey(xp, wavelengths, flux):
    """Take a fitted continuum from spectra, and measure what is left."""
    flux = xp.where(xp.isnan(flux), xp.nanmean(flux, axis=0), flux)
    x = (wavelengths - 550) / 150
    is_continuum = xp.abs(x) > 0.2
    fit = xp.polyfit(x[is_continuum], flux[:, is_continuum].T, 2)
    excess = flux - (xp.vander(x, 3) @ fit).T
    strengths = xp.trapezoid(excess, wavelengths, axis=1)
    noise = xp.diff(excess, axis=1).std(axis=1) / 2**0.5
    mean_line = xp.interp(xp.linspace(500, 600, 256), wavelengths, excess.mean(axis=0))
    return xp.column_stack([strengths, noise]), mean_line


WORKLOADS = {
    "ripples": (make_pond, ripples, 1e-4),
    "orbits": (make_cluster, orbits, 1e-9),
    "line_survey": (make_spectra, line_survey, 1e-9),
}
