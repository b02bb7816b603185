"""Rays, against the reference tables, the aart package, closed forms and a solver in this file.

Components are in Boyer–Lindquist order (t, r, θ, φ), and a momentum is covariant.
"""

import tomllib

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import kerr_render as kr


def angle_between(first, second):
    """The smaller angle between two directions, in degrees."""
    return abs((first - second + 180) % 360 - 180)


def load_reference(project, name):
    """A reference's hole, scene and table, and its rays' screen positions in picture widths."""
    scene = tomllib.loads((project / f"tests/rays/{name}.toml").read_text())
    table = np.genfromtxt(project / f"tests/rays/{name}.csv", delimiter=",", names=True)
    width, height = scene["render"]["width"], scene["render"]["height"]
    screen = (table["col"] + 0.5 - width / 2) / width, (height / 2 - table["row"] - 0.5) / width
    return kr.BlackHole(scene["black_hole"]["spin"]), scene, table, screen


def check_against_table(rays, table, hole, outer, limit):
    """Compares rays with a table, and returns our delays and the table's for those on the disk.

    A table's `fate` is 0 for the horizon, 1 for the sky and 2 for the disk.
    """
    on_disk = (rays.r >= hole.isco) & (rays.r <= outer)
    assert (np.where(on_disk.any(0), 2, rays.escaped) == table["fate"]).all()
    disk, sky = table["fate"] == 2, table["fate"] == 1
    order = on_disk.argmax(0)[disk]
    assert (order == table["order"][disk]).all() and disk.sum() > 20
    assert rays.r[order, disk] == approx(table["disk_r"][disk], rel=limit)
    assert rays.shift[order, disk] == approx(table["shift"][disk], rel=limit)
    assert np.radians(angle_between(rays.phi[order, disk], table["disk_phi"][disk])).max() < limit
    assert rays.sky[:, sky] == approx(np.array([table[f"sky_{n}"][sky] for n in "xyz"]), abs=limit)
    assert rays.sky_shift[sky] == approx(table["shift"][sky], rel=limit)
    return rays.delay[order, disk], table["delay"][disk]


@pytest.mark.parametrize("tolerance, limit", [(1e-5, 1e-4), (1e-11, 1e-6)])
def test_rays_match_the_distant_table(project, tolerance, limit):
    hole, scene, table, (x, y) = load_reference(project, "distant")
    field, theta = scene["camera"]["field"], scene["camera"]["theta"]
    rays = hole.trace(theta, field * x, field * y, 6, tolerance=tolerance)
    check_against_table(rays, table, hole, scene["disk"]["outer"], limit)
    assert rays.r.dtype == np.float64 and rays.r.shape == (6, len(x))


@pytest.mark.parametrize("tolerance, limit", [(1e-5, 2e-4), (1e-12, 1e-7)])
@pytest.mark.parametrize("a, theta", [(0.94, 17), (0.5, 60)])
def test_the_radii_of_three_images_are_aarts(a, theta, tolerance, limit):
    from aart.raytracing_f import calculate_observables

    hole, random = kr.BlackHole(a), np.random.default_rng(5)
    for n, width in enumerate([0.9, 0.1, 0.004]):
        x, y = np.array(hole.shadow(theta, 400))[:, 1:-1] * (1 + random.uniform(-width, width, 398))
        ours = hole.trace(theta, x, y, tolerance=tolerance).r[n]
        grid, everywhere = np.stack([x, y], 1), np.ones(len(x), bool)
        with np.errstate(all="ignore"):
            theirs = calculate_observables(
                grid, everywhere, np.radians(theta), a, n, distance=1e12
            )[0]
        # aart's formulas are for rays that can reach the plane, which have a positive Carter constant.
        crosses = (ours < 50) & (y**2 + (x**2 - a**2) * np.cos(np.radians(theta)) ** 2 > 0)
        assert crosses.sum() > 100
        assert ours[crosses] == approx(theirs[crosses], rel=limit)


def inverse_metric(a, r, theta):
    """The contravariant Kerr metric, where `rho` is ρ² = r² + a² cos² θ."""
    rho, delta, sin = r**2 + (a * np.cos(theta)) ** 2, r * r - 2 * r + a * a, np.sin(theta)
    g = np.diag(
        [-((r * r + a * a) ** 2) / delta + (a * sin) ** 2, delta, 1, sin**-2 - a * a / delta]
    )
    g[0, 3] = g[3, 0] = -2 * a * r / delta
    return g / rho


def integrate_geodesic(a, position, momentum, time_sign):
    """Integrates Hamilton's equations to the equatorial plane or to r = 10⁷.

    It runs backward if `time_sign` is -1, and returns the final coordinates and momentum.
    """

    def derivative(_, state):
        (_, r, theta, _), p = state[:4], state[4:]
        # -∂H/∂r and -∂H/∂θ, by complex-step differentiation.
        force = [
            -(p @ inverse_metric(a, r + dr, theta + dtheta) @ p).imag / 2e-30
            for dr, dtheta in [(1e-30j, 0), (0, 1e-30j)]
        ]
        return time_sign * np.r_[inverse_metric(a, r, theta) @ p, 0, force, 0]

    ends = [lambda _, y: np.cos(y[2]), lambda _, y: y[1] - 1e7]
    for end in ends:
        end.terminal = True
    state = np.r_[0, position, momentum]
    return solve_ivp(derivative, (0, 1e8), state, "DOP853", events=ends, rtol=1e-12, atol=1e-13).y[
        :, -1
    ]


def gas_velocity(hole, r):
    """The disk's four-velocity (Cunningham 1975), from its constants of motion and its norm."""
    a, u = hole.spin, 1 / max(r, hole.isco)
    norm = np.sqrt(1 - 3 * u + 2 * a * u**1.5)
    lowered = (
        np.array([-(1 - 2 * u + a * u**1.5), 0, 0, (1 - 2 * a * u**1.5 + (a * u) ** 2) / u**0.5])
        / norm
    )
    g = inverse_metric(a, r, np.pi / 2)
    if r < hole.isco:
        lowered[1] = -np.sqrt((-1 - lowered @ g @ lowered) / g[1, 1])
    return g @ lowered


def emitted_momentum(a, r, theta, angle, around, speed):
    """The momentum of a photon of unit energy from a lamp that moves along φ, past the ZAMO."""
    g, gamma = inverse_metric(a, r, theta), (1 - speed**2) ** -0.5
    inward, north, east = (
        np.cos(angle),
        np.sin(angle) * np.cos(around),
        np.sin(angle) * np.sin(around),
    )
    lapse, omega = (-g[0, 0]) ** -0.5, g[0, 3] / g[0, 0]
    momentum = gamma * (east + speed) / np.sqrt(g[3, 3] - g[0, 3] * omega)
    energy = lapse * gamma * (1 + speed * east) + omega * momentum
    return np.array([-energy, -inward / g[1, 1] ** 0.5, -north / g[2, 2] ** 0.5, momentum])


@pytest.mark.parametrize("time_sign", [1, -1])
@pytest.mark.parametrize("angle, around", [(30, 170), (50, 130), (70, 220), (150, 20)])
def test_rays_from_a_moving_lamp_and_to_an_observer_match_hamiltons_equations(
    angle, around, time_sign
):
    hole, position = kr.BlackHole(0.7), (6, np.radians(40), np.radians(25))
    method = hole.emit if time_sign == 1 else hole.look
    rays = method(6, 40, angle, around, phi=25, motion=(0, 0, 0.3), tolerance=1e-12)
    heading = (angle, around) if time_sign == 1 else (180 - angle, around + 180)
    start = emitted_momentum(0.7, *position[:2], *np.radians(heading), 0.3)
    t, r, theta, phi, *p = integrate_geodesic(0.7, position, start, time_sign)
    if r > 1e6:
        direction = np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)
        assert rays.escaped and np.isnan(rays.r).all()
        assert rays.sky == approx(direction, abs=1e-5)
        assert rays.sky_shift == approx((-p[0]) ** time_sign)
        assert rays.sky_delay == approx(abs(t) - r - 2 * np.log(r), abs=1e-3)
    else:
        energy = -gas_velocity(hole, r) @ p
        assert (rays.r[0], rays.delay[0], rays.shift[0]) == approx(
            (r, abs(t), energy**time_sign), rel=1e-9
        )
        assert angle_between(rays.phi[0], np.degrees(phi)) < 1e-7
        assert rays.cos_emission[0] == approx(abs(p[2]) / r / energy, rel=1e-9)


@pytest.mark.parametrize("x, y", [(7, 3), (-6, -4), (2, 9), (1, -2.2)])
def test_the_delay_and_the_polarization_follow_from_the_ray_at_the_disk(x, y):
    hole, a, tilt, far = kr.BlackHole(0.7), 0.7, np.radians(50), 1e6
    rays = hole.trace(50, x, y, tolerance=1e-12)
    start = np.array([-1, 0, y, -x * np.sin(tilt)])
    g = inverse_metric(a, far, tilt)
    start[1] = np.sqrt(-start @ g @ start / g[1, 1])
    t, r, _, _, *p = integrate_geodesic(a, (far, tilt, 0), start, -1)
    assert rays.delay[0] == approx(-t - far - 2 * np.log(far), abs=1e-3)

    # The electric vector is orthogonal to the ray, to the gas's velocity and to the normal.
    g = inverse_metric(a, r, np.pi / 2)
    k, lowered = g @ p, np.linalg.solve(g, gas_velocity(hole, r))
    f = np.linalg.svd(np.array([p, lowered, [0, 0, 1, 0]]))[2][-1]
    f /= np.sqrt(f @ np.linalg.solve(g, f))
    wedge = np.outer(k, f) - np.outer(f, k)
    kappa = r * (
        wedge[0, 1] + a * wedge[1, 3] - 1j * ((r * r + a * a) * wedge[3, 2] - a * wedge[0, 2])
    )
    assert rays.walker_penrose[0] ** 2 == approx(kappa**2, rel=1e-4)

    nu = -(x + a * np.sin(tilt))  # Himwich et al. 2020
    across, upward = y * kappa.imag - nu * kappa.real, y * kappa.real + nu * kappa.imag
    assert angle_between(2 * rays.evpa[0], 2 * np.degrees(np.arctan2(-across, upward))) < 1e-2


def test_a_lamp_on_the_axis_shifts_orbiting_gas_as_dauser_et_al_give():
    a, h = 0.94, 5
    hole = kr.BlackHole(a)
    rays = hole.emit(h, 0, np.linspace(20, 100, 999), crossings=1, tolerance=1e-10)
    orbiting = rays.r[0] > hole.isco
    r = rays.r[0, orbiting]
    rate = (r**1.5 + a) / np.sqrt(r**3 - 3 * r * r + 2 * a * r**1.5)
    assert len(r) > 500
    assert rays.shift[0, orbiting] == approx(rate * np.sqrt(1 - 2 * h / (h * h + a * a)), rel=1e-8)


def test_a_ray_is_the_same_alone_and_in_any_array():
    hole, x = kr.BlackHole(0.9), np.linspace(-8, 8, 1501)
    rays = hole.trace([[[20]], [[70]]], x, [[1], [4], [-5]])
    assert rays.r.shape == (3, 2, 3, 1501) and rays.sky.shape == (3, 2, 3, 1501)
    for index in 0, 511, 512, 1300, 1500:
        one = hole.trace(70, x[index], 4)
        for name in "r", "phi", "shift", "delay", "cos_emission", "walker_penrose", "sky":
            np.testing.assert_array_equal(getattr(one, name), getattr(rays, name)[:, 1, 1, index])
    assert hole.trace(70, [], 0).r.shape == (3, 0) and hole.trace([], 1, 0).r.shape == (3, 0)
    assert hole.trace(70, x, 0, 0).escaped.any() and hole.trace([1, 2], 9, 0, 0).r.shape == (0, 2)


@pytest.mark.parametrize("dtype", ["i1", "u8", ">i4", "f2", ">f4", ">f8", "g", "O"])
def test_any_type_and_any_stride_give_the_same_rays(dtype):
    hole, x = kr.BlackHole(0.5), np.arange(24).reshape(4, 6)
    odd = np.asfortranarray(x.astype(dtype))[::-1, ::2]
    np.testing.assert_array_equal(
        hole.trace(60, odd, 3).r, hole.trace(60.0, x[::-1, ::2].tolist(), 3.0).r
    )


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda hole: kr.BlackHole(1), "`spin`"),
        (lambda hole: kr.BlackHole(float("nan")), "`spin` is nan"),
        (lambda hole: hole.trace(200, 1, 1), "`theta` is 200"),
        (lambda hole: hole.trace([1, np.nan], 1, 1), r"`theta\[1\]` is nan"),
        (lambda hole: hole.trace(20, [1, np.nan], 1), "`x` holds NaN"),
        (lambda hole: hole.trace(20, 1, np.inf), "`y` holds inf"),
        (lambda hole: hole.trace(20, np.ma.array([1, 2], mask=[0, 1]), 1), "`x` holds NaN"),
        (lambda hole: hole.trace(20, [1, 2], [1, 2, 3]), r"`x` is \(2,\), `y` is \(3,\)"),
        (lambda hole: hole.trace(20, [[1], [2, 3]], 1), "`x` is not an array"),
        (lambda hole: hole.trace(20, 1j, 1), "`x` must be real"),
        (lambda hole: hole.trace(20, "5", 1), "`x` must be real"),
        (lambda hole: hole.trace(20, 1, 1, crossings=-1), "`crossings`"),
        (lambda hole: hole.trace(20, 1, 1, tolerance=0), "`tolerance`"),
        (lambda hole: hole.emit(1, 0, 90), "not above the horizon"),
        (lambda hole: hole.emit(1, 0, 90, motion="free-fall"), "not above the horizon"),
        (lambda hole: hole.emit(5, 0, 90, motion=(0.8, 0.8, 0)), "speed of light"),
        (lambda hole: hole.look(5, 0, 90, motion="hover"), "`motion`"),
        (lambda hole: hole.orbit(8, duration=1e9), "`duration`"),
        (lambda hole: hole.shadow(20, points=10**12), "`points`"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(kr.SceneError, match=message):
        call(kr.BlackHole(0.5))
