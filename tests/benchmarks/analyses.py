"""Analyses of data in plain NumPy, with only the names that CuPy has too. See `programs.py`."""

import numpy as np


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


def make_cohort(scale):
    n, d = {"small": (300, 6), "gpu": (1_000_000, 40)}[scale]
    rng = np.random.default_rng(5)
    x = rng.normal(2, 3, (n, d))
    return x, (x @ rng.normal(size=d) + rng.normal(0, 9, n) > 0).astype(float)


def logistic(xp, x, y):
    """Logistic regression by Newton's method."""
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    x = xp.hstack([xp.ones((len(x), 1)), x])
    w, losses = xp.zeros(x.shape[1]), []
    for _ in range(6):
        p = xp.clip(1 / (1 + xp.exp(-x @ w)), 1e-9, 1 - 1e-9)
        losses.append(float(-xp.mean(y * xp.log(p) + (1 - y) * xp.log(1 - p))))
        hessian = (x * (p * (1 - p))[:, None]).T @ x
        w -= xp.linalg.solve(hessian + xp.eye(len(w)), x.T @ (p - y))
    return w, xp.array(losses)


def make_movie(scale):
    n, side = {"small": (6, 32), "gpu": (60, 1024)}[scale]
    rng = np.random.default_rng(6)
    scene = rng.integers(100, 4000, (side, side), np.uint16)
    return (
        np.stack(
            [
                np.roll(scene, rng.integers(-5, 6, 2), (0, 1))
                + rng.integers(0, 50, scene.shape, np.uint16)
                for _ in range(n)
            ]
        ),
    )


def registration(xp, frames):
    """Align the frames of a movie by phase correlation."""
    reference = xp.fft.fft2(frames[0] - frames[0].mean()).conj()
    aligned, shifts = xp.empty(frames.shape, xp.float32), []
    for k, frame in enumerate(frames):
        cross = xp.fft.fft2(frame - frame.mean()) * reference
        match = xp.fft.ifft2(cross / (xp.abs(cross) + 1e-9)).real
        dy, dx = divmod(int(match.argmax()), frame.shape[1])
        aligned[k] = xp.roll(frame, (-dy, -dx), axis=(0, 1))
        shifts.append((dy, dx))
    return aligned.mean(axis=0), aligned.std(axis=0), xp.array(shifts)


def make_recording(scale):
    c, n = {"small": (3, 4000), "gpu": (32, 2_000_000)}[scale]
    return (np.random.default_rng(7).standard_t(6, (n, c)).astype(np.float32),)


def spikes(xp, v):
    """Find spikes in many channels, and the variation of their shapes."""
    v = v - xp.median(v, axis=1, keepdims=True)
    noise = xp.median(xp.abs(v), axis=0) / 0.6745
    is_peak = (v[1:-1] < -4 * noise) & (v[1:-1] < v[:-2]) & (v[1:-1] <= v[2:])
    t, channel = xp.nonzero(is_peak[20:-20])
    waves = v[t[:, None] + 21 + xp.arange(-16, 16), channel[:, None]]
    centred = (waves - waves.mean(axis=0)).astype(float)
    powers = xp.linalg.eigvalsh(centred.T @ centred / len(waves))
    return noise, xp.bincount(channel), xp.histogram(xp.diff(t), bins=50, range=(0, 100))[0], powers


def make_trial(scale):
    n, draws = {"small": (50, 40), "gpu": (10_000, 4000)}[scale]
    rng = np.random.default_rng(9)
    x = rng.normal(size=n)
    return x, 0.4 * x + rng.normal(size=n), rng.integers(0, n, (draws, n))


def bootstrap(xp, x, y, draws):
    """Confidence limits of a correlation and a median."""
    xs, ys = x[draws], y[draws]
    dx, dy = xs - xs.mean(axis=1, keepdims=True), ys - ys.mean(axis=1, keepdims=True)
    r = (dx * dy).sum(axis=1) / xp.sqrt((dx**2).sum(axis=1) * (dy**2).sum(axis=1))
    return xp.percentile(r, [2.5, 97.5]), xp.sort(xp.median(ys, axis=1))


def make_exposures(scale):
    n, side = {"small": (9, 24), "gpu": (25, 2048)}[scale]
    rng = np.random.default_rng(10)
    raw = rng.integers(900, 1100, (n, side, side), np.uint16)
    raw.reshape(-1)[rng.integers(0, raw.size, raw.size // 200)] = 30000
    return (
        raw,
        rng.uniform(90, 110, (side, side)).astype(np.float32),
        rng.uniform(0.9, 1.1, (side, side)).astype(np.float32),
    )


def coadd(xp, raw, dark, flat):
    """Calibrate exposures, reject cosmic rays, and take a radial profile."""
    frames = (raw - dark) / (flat / flat.mean())
    for _ in range(2):
        centre, spread = xp.nanmedian(frames, axis=0), xp.nanstd(frames, axis=0)
        frames[xp.abs(frames - centre) > 2.7 * spread + 200] = xp.nan
    image = xp.nanmean(frames, axis=0)
    side = len(image)
    binned = image.reshape(side // 4, 4, side // 4, 4).mean(axis=(1, 3))
    y, x = xp.indices(image.shape)
    radius = xp.hypot(x - side / 2, y - side / 2).astype(int).ravel()
    return image, binned, xp.bincount(radius, image.ravel()) / xp.bincount(radius)


def make_cells(scale):
    n, g = {"small": (80, 60), "gpu": (20_000, 4000)}[scale]
    rng = np.random.default_rng(11)
    return (rng.poisson(rng.gamma(0.7, 2, g), (n, g)).astype(np.int32),)


def expression(xp, counts):
    """Normalise counts of genes in cells, and correlate those that vary most."""
    counts = counts[:, (counts > 0).mean(axis=0) > 0.1]
    depth = counts.sum(axis=1, keepdims=True)
    x = xp.log1p(counts / depth * 1e4)
    top = xp.argsort(x.var(axis=0) / x.mean(axis=0))[::-1][: x.shape[1] // 8]
    z = x[:, top]
    z = xp.clip((z - z.mean(axis=0)) / z.std(axis=0), -10, 10)
    return xp.corrcoef(z.T), z.max(axis=1)


def make_mixture(scale):
    n = {"small": 400, "gpu": 2_000_000}[scale]
    rng = np.random.default_rng(12)
    means = rng.normal(0, 3, (6, 4))
    return means[rng.integers(0, 6, n)] + rng.normal(size=(n, 4)), means + 0.5


def mixture(xp, x, means):
    """Fit Gaussians by expectation and maximisation."""
    variances, weights = xp.ones_like(means), xp.full(len(means), 1 / len(means))
    for _ in range(8):
        logp = -0.5 * (
            ((x[:, None] - means) ** 2 / variances).sum(axis=2) + xp.log(variances).sum(axis=1)
        ) + xp.log(weights)
        r = xp.exp(logp - logp.max(axis=1, keepdims=True))
        r /= r.sum(axis=1, keepdims=True)
        total = r.sum(axis=0)
        means = r.T @ x / total[:, None]
        variances = r.T @ x**2 / total[:, None] - means**2
        weights = total / len(x)
    return means, variances, weights


def make_scan(scale):
    angles, side = {"small": (8, 32), "gpu": (60, 1536)}[scale]
    return (np.random.default_rng(15).random((angles, side)),)


def tomography(xp, sinogram):
    """Filtered back projection."""
    count, side = sinogram.shape
    filtered = xp.fft.ifft(xp.fft.fft(sinogram) * xp.abs(xp.fft.fftfreq(side))).real
    axis = xp.arange(side) - side / 2
    x, y = xp.meshgrid(axis, axis)
    image = xp.zeros((side, side))
    for row, angle in zip(filtered, np.linspace(0, np.pi, count, endpoint=False), strict=True):
        image += xp.interp(x * np.cos(angle) + y * np.sin(angle), axis, row)
    image[x**2 + y**2 > (side / 2) ** 2] = 0
    return (image,)


def make_tracks(scale):
    n, t = {"small": (30, 64), "gpu": (20_000, 1000)}[scale]
    return (np.random.default_rng(16).standard_normal((n, t, 2), np.float32),)


def diffusion(xp, steps):
    """Mean squared displacements and turning angles of tracked particles."""
    tracks = xp.cumsum(steps, axis=1)
    msd = xp.stack(
        [((tracks[:, lag:] - tracks[:, :-lag]) ** 2).sum(axis=2).mean() for lag in range(1, 13)]
    )
    reach = xp.linalg.norm(tracks, axis=2)
    turns = xp.diff(xp.arctan2(steps[..., 1], steps[..., 0]), axis=1)
    return msd, reach.max(axis=1), xp.cos(turns).mean(axis=0)


def make_blurred(scale):
    side = {"small": 32, "gpu": 2048}[scale]
    y, x = np.ogrid[:side, :side]
    psf = np.exp(-((x - side / 2) ** 2 + (y - side / 2) ** 2) / 8)
    return np.random.default_rng(0).poisson(50, (side, side)).astype(np.uint16), psf / psf.sum()


def deconvolve(xp, image, psf):
    """Richardson and Lucy's iteration, with a penalty on total variation."""
    otf = xp.fft.rfft2(xp.fft.ifftshift(psf))
    estimate = xp.full(image.shape, float(image.mean()))
    for _ in range(20):
        ratio = image / xp.maximum(xp.fft.irfft2(xp.fft.rfft2(estimate) * otf), 1e-6)
        gy, gx = xp.gradient(estimate)
        size = xp.sqrt(gx**2 + gy**2) + 1
        bend = xp.gradient(gx / size, axis=1) + xp.gradient(gy / size, axis=0)
        estimate *= xp.fft.irfft2(xp.fft.rfft2(ratio) * otf.conj()) / (1 - 0.002 * bend)
    return (estimate,)


def make_voxels(scale):
    times, voxels = {"small": (40, 100), "gpu": (300, 200_000)}[scale]
    rng = np.random.default_rng(2)
    signal = rng.normal(100, 2, (times, voxels)).astype(np.float32)
    return (
        signal,
        rng.normal(size=(times, 6)),
        np.stack([rng.permutation(times) for _ in range(10)]),
    )


def voxel_model(xp, signal, design, orders):
    """A linear model of each voxel, with a permutation test."""
    signal, peaks = (signal - signal.mean(0)) / signal.std(0), []
    for order in orders:
        x = design[order]
        beta = xp.linalg.pinv(x) @ signal
        residual = signal - x @ beta
        t = beta[0] / xp.sqrt((residual**2).sum(0) / (len(signal) - 6))
        peaks.append(xp.abs(t).max())
    return t, xp.stack(peaks)


def make_light_curve(scale):
    count, frequencies = {"small": (60, 50), "gpu": (4000, 20_000)}[scale]
    rng = np.random.default_rng(4)
    times = np.sort(rng.uniform(0, 100, count))
    return times, np.sin(3 * times) + rng.normal(size=count), np.linspace(0.1, 10, frequencies)


def periodogram(xp, times, flux, frequencies):
    """Lomb and Scargle's, for uneven samples."""
    flux, phase = flux - flux.mean(), frequencies[:, None] * times
    delay = xp.arctan2(xp.sin(2 * phase).sum(1), xp.cos(2 * phase).sum(1)) / 2
    c, s = xp.cos(phase - delay[:, None]), xp.sin(phase - delay[:, None])
    return ((c @ flux) ** 2 / (c**2).sum(1) + (s @ flux) ** 2 / (s**2).sum(1),)


def make_collisions(scale):
    shape, rng = ({"small": 2000, "gpu": 20_000_000}[scale], 2), np.random.default_rng(5)
    tracks = rng.exponential(20, shape), rng.normal(0, 2, shape), rng.uniform(-3, 3, shape)
    return tuple(each.astype(np.float32) for each in tracks)


def dimuon(xp, pt, eta, phi):
    """The masses of the pairs of muons that pass some cuts."""
    keep = (pt > 10).all(axis=1) & (xp.abs(eta) < 2.4).all(axis=1)
    pt, eta, phi = pt[keep], eta[keep], phi[keep]
    opening = xp.cosh(eta[:, 0] - eta[:, 1]) - xp.cos(phi[:, 0] - phi[:, 1])
    mass = xp.sqrt(2 * pt.prod(axis=1) * opening)
    return xp.histogram(mass, 100, (0, 200))[0] * 1.0, xp.percentile(mass, [16, 50, 84])


WORKLOADS = {
    "line_survey": (make_spectra, line_survey, 1e-9),
    "logistic": (make_cohort, logistic, 1e-8),
    "registration": (make_movie, registration, 1e-4),
    "spikes": (make_recording, spikes, 1e-4),
    "bootstrap": (make_trial, bootstrap, 1e-9),
    "coadd": (make_exposures, coadd, 1e-4),
    "expression": (make_cells, expression, 1e-9),
    "mixture": (make_mixture, mixture, 1e-8),
    "tomography": (make_scan, tomography, 1e-9),
    "diffusion": (make_tracks, diffusion, 1e-3),
    "deconvolve": (make_blurred, deconvolve, 1e-8),
    "voxel_model": (make_voxels, voxel_model, 1e-3),
    "periodogram": (make_light_curve, periodogram, 1e-8),
    "dimuon": (make_collisions, dimuon, 1e-3),
}
