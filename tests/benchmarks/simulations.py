"""Simulations in plain NumPy, with only the names that CuPy has too. See `programs.py`."""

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


def make_plate(scale):
    side = {"small": 40, "gpu": 3000}[scale]
    return (np.random.default_rng(3).random((side, side)),)


def hot_plate(xp, source):
    """Jacobi's iteration for the steady flow of heat."""
    u = xp.zeros_like(source)
    u[0] = 1
    changes = []
    for _ in range(30):
        old = u.copy()
        u[1:-1, 1:-1] = (
            0.25 * (old[2:, 1:-1] + old[:-2, 1:-1] + old[1:-1, 2:] + old[1:-1, :-2])
            + 1e-3 * source[1:-1, 1:-1]
        )
        u[:, 0] = u[:, 1]
        u[:, -1] = u[:, -2]
        changes.append(float(xp.abs(u - old).max()))
    return u, xp.array(changes)


def make_magnet(scale):
    side, rng = {"small": 32, "gpu": 2048}[scale], np.random.default_rng(4)
    return rng.choice(np.int8([-1, 1]), (side, side)), rng.random((16, side, side), np.float32)


def ising(xp, spins, chances):
    """Metropolis sweeps over the two colours of a chessboard."""
    spins = spins.copy()
    i, j = xp.indices(spins.shape)
    is_black = (i + j) % 2 == 0
    magnetisation = []
    for chance in chances:
        for colour in (is_black, ~is_black):
            field = sum(xp.roll(spins, step, axis) for step in (1, -1) for axis in (0, 1))
            flips = colour & (chance < xp.exp(-0.88 * spins * field))
            spins[flips] *= -1
        magnetisation.append(spins.mean())
    return spins, xp.stack(magnetisation)


def make_liquid(scale):
    side = {"small": 3, "gpu": 15}[scale]
    grid = np.indices((side,) * 3).reshape(3, -1).T * 1.2
    return grid + np.random.default_rng(8).normal(0, 0.03, grid.shape), np.full(3, side * 1.2)


def liquid(xp, x, box):
    """Lennard-Jones particles in a periodic box."""
    v, energies = xp.zeros_like(x), []
    for _ in range(8):
        d = x[:, None, :] - x[None, :, :]
        d -= box * xp.round(d / box)
        r2 = xp.sum(d * d, axis=-1)
        xp.fill_diagonal(r2, xp.inf)
        inv6 = xp.where(r2 < 6.25, 1 / r2**3, 0.0)
        v += 0.002 * xp.sum((24 * (2 * inv6**2 - inv6) / r2)[..., None] * d, axis=1)
        x = (x + 0.002 * v) % box
        energies.append(2 * xp.sum(inv6**2 - inv6))
    return v, xp.stack(energies), xp.histogram(xp.sqrt(r2[r2 < 9]), bins=40, range=(0, 3))[0]


def make_plane(scale):
    side = {"small": 30, "gpu": 2000}[scale]
    return np.linspace(-2, 1, side), np.linspace(-1.5, 1.5, side)


def escape(xp, re, im):
    """The Mandelbrot set, through masks."""
    c = re[None] + 1j * im[:, None]
    z, counts = xp.zeros_like(c), xp.zeros(c.shape, int)
    for _ in range(20):
        inside = xp.abs(z) < 2
        z[inside] = z[inside] ** 2 + c[inside]
        counts += inside
    return (counts,)


def make_plasma(scale):
    n, rng = {"small": 3000, "gpu": 10_000_000}[scale], np.random.default_rng(13)
    return rng.uniform(0, 512, n), rng.normal(0, 1, n) + rng.choice([-3.0, 3.0], n)


def plasma(xp, x, v):
    """Two streams of electrons, as particles in cells."""
    k = 2 * xp.pi * xp.fft.rfftfreq(512)
    k[0] = 1
    for _ in range(8):
        left = xp.floor(x).astype(int)
        share, right = x - left, (left + 1) % 512
        density = xp.bincount(left, 1 - share, 512) + xp.bincount(right, share, 512)
        field = xp.fft.irfft(1j * xp.fft.rfft(density / density.mean() - 1) / k)
        v = v + 0.1 * (field[left] * (1 - share) + field[right] * share)
        x = (x + 0.1 * v) % 512
    return field, xp.stack([v.mean(), v.std()])


def make_channel(scale):
    ny, nx = {"small": (20, 40), "gpu": (800, 2000)}[scale]
    y, x = np.ogrid[:ny, :nx]
    return (
        1 + 0.01 * np.random.default_rng(14).random((9, ny, nx)),
        (x - nx / 4) ** 2 + (y - ny / 2) ** 2 < (ny / 8) ** 2,
    )


def lattice(xp, f, wall):
    """Flow round a cylinder, by the lattice Boltzmann method."""
    steps = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)]
    cy, cx = xp.array(steps, dtype=float).T[:, :, None, None]
    w = xp.array([4 / 9] + [1 / 9] * 4 + [1 / 36] * 4)[:, None, None]
    back = xp.array([0, 3, 4, 1, 2, 7, 8, 5, 6])
    f = f * w
    for _ in range(12):
        for i, step in enumerate(steps):
            f[i] = xp.roll(f[i], step, axis=(0, 1))
        bounced = f[:, wall][back]
        rho = f.sum(axis=0)
        ux, uy = (f * cx).sum(axis=0) / rho, (f * cy).sum(axis=0) / rho
        cu = cx * ux + cy * uy
        f += (rho * w * (1 + 3 * cu + 4.5 * cu**2 - 1.5 * (ux**2 + uy**2)) - f) / 0.6
        f[:, wall] = bounced
    return rho, xp.gradient(uy, axis=1) - xp.gradient(ux, axis=0)


def make_network(scale):
    count, rng = {"small": 50, "gpu": 500_000}[scale], np.random.default_rng(1)
    starts = np.repeat(np.arange(count), 6)
    return rng.normal(size=(count, 3)), starts, (starts + rng.integers(1, 40, starts.size)) % count


def springs(xp, nodes, starts, ends):
    """A network of springs relaxes."""
    for _ in range(10):
        span = nodes[ends] - nodes[starts]
        length = xp.linalg.norm(span, axis=1, keepdims=True)
        pull, force = (length - 1) * span / length, xp.zeros_like(nodes)
        xp.add.at(force, starts, pull)
        xp.add.at(force, ends, -pull)
        nodes = nodes + 0.02 * force
    return (nodes,)


def make_room(scale):
    side = {"small": 12, "gpu": 256}[scale]
    return (1 + np.random.default_rng(3).random((side, side, side), np.float32),)


def acoustics(xp, speed):
    """Sound from a point, on a staggered grid."""
    p, vx, vy, vz = (xp.zeros_like(speed) for _ in range(4))
    middle, inner = len(speed) // 2, np.s_[1:, 1:, 1:]
    for step in range(20):
        p[middle, middle, middle] += np.float32(np.sin(step / 3))
        vx[:-1] -= 0.2 * xp.diff(p, axis=0)
        vy[:, :-1] -= 0.2 * xp.diff(p, axis=1)
        vz[:, :, :-1] -= 0.2 * xp.diff(p, axis=2)
        outflow = (
            vx[inner] - vx[:-1, 1:, 1:] + vy[inner] - vy[1:, :-1, 1:] + vz[inner] - vz[1:, 1:, :-1]
        )
        p[inner] -= 0.2 * speed[inner] ** 2 * outflow
    return (p,)


WORKLOADS = {
    "ripples": (make_pond, ripples, 1e-4),
    "orbits": (make_cluster, orbits, 1e-9),
    "hot_plate": (make_plate, hot_plate, 1e-9),
    "ising": (make_magnet, ising, 1e-9),
    "liquid": (make_liquid, liquid, 1e-8),
    "escape": (make_plane, escape, 0),
    "plasma": (make_plasma, plasma, 1e-7),
    "lattice": (make_channel, lattice, 1e-9),
    "springs": (make_network, springs, 1e-8),
    "acoustics": (make_room, acoustics, 1e-4),
}
