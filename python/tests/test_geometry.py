"""Radii, the shadow and orbits, against closed forms."""

import numpy as np
import pytest
from pytest import approx

import kerr_render as kr


def test_the_radii_are_those_of_bardeen_press_and_teukolsky():
    schwarzschild, kerr = kr.BlackHole(0), kr.BlackHole(0.6)
    assert (schwarzschild.horizon, schwarzschild.isco, *schwarzschild.photon_orbits) == approx(
        (2, 6, 3, 3)
    )
    assert (kerr.horizon, kerr.inner_horizon, kerr.ergosphere(90)) == approx((1.8, 0.2, 2))
    r = kerr.isco
    assert r**2 - 6 * r + 8 * 0.6 * r**0.5 - 3 * 0.6**2 == approx(0, abs=1e-12)
    for r, sign in zip(kerr.photon_orbits, (1, -1)):
        assert r**1.5 - 3 * r**0.5 + 2 * sign * 0.6 == approx(0, abs=1e-12)


@pytest.mark.parametrize("a, theta", [(0.94, 17), (0.5, 90), (0.999, 90), (-0.7, 120)])
def test_the_shadow_and_the_rays_that_escape_follow_bardeens_outline(a, theta):
    # The constants b = L/E and q = Q/E² of the spherical photon orbit of radius r, and their place
    # (x, y) on the screen (Bardeen 1973).
    r, (sin, cos) = np.linspace(1.001, 4, 20_000), (f(np.radians(theta)) for f in (np.sin, np.cos))
    b = -(r**3 - 3 * r**2 + a * a * r + a * a) / (a * (r - 1))
    q = -(r**3) * (r**3 - 6 * r**2 + 9 * r - 4 * a * a) / (a * a * (r - 1) ** 2)
    x, y_squared = -b / sin, q + (a * cos) ** 2 - (b * cos / sin) ** 2
    on_edge = (y_squared > 0) & (r > 1 + np.sqrt(1 - a * a))
    x, y = x[on_edge], np.sqrt(y_squared[on_edge])
    assert len(x) > 1000

    hole = kr.BlackHole(a)
    ours = np.array(hole.shadow(theta, 20_001))
    radii = np.interp(np.arctan2(y, x), np.linspace(0, 2 * np.pi, 20_001), np.hypot(*ours))
    assert radii == approx(np.hypot(x, y), rel=1e-7)
    for factor in 1 - 1e-7, 1 + 1e-7:
        assert (hole.trace(theta, factor * x[::50], factor * y[::50]).escaped == (factor > 1)).all()


def test_a_circular_orbit_keeps_keplers_rate():
    orbit = kr.BlackHole(0.9).orbit(7, phi=30, duration=500)
    assert orbit.r == approx(7, rel=1e-9)
    assert np.radians(orbit.phi - 30) == approx(orbit.t / (7**1.5 + 0.9), abs=1e-7)
    assert orbit.energy == approx((1 - 2 / 7 + 0.9 / 7**1.5) / np.sqrt(1 - 3 / 7 + 1.8 / 7**1.5))


def test_a_fall_from_rest_at_infinity_ends_at_the_horizon_on_both_clocks():
    fall = kr.BlackHole(0).orbit(18, motion="free-fall")
    s = np.sqrt(fall.r / 2)
    t = -4 / 3 * s**3 - 4 * s + 2 * np.log((s + 1) / (s - 1))  # Misner, Thorne and Wheeler, 25.38
    assert fall.r[-1] == approx(2, rel=1e-3)
    assert fall.tau == approx(4 / 3 * (27 - s**3), abs=1e-7)
    assert fall.t == approx(t - t[0], abs=1e-3)
