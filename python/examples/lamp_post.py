"""An iron line from a disk under a lamp post, and how long each energy lags the lamp."""

import matplotlib.pyplot as plt
import numpy as np

import kerr_render as kr

hole, height, theta, outer = kr.BlackHole(0.94), 6, 45, 100
LINE, PHOTON_INDEX = 6.4, 2  # keV; the lamp's photons go as energy^-2

# Trace the lamp's rays. Those that hit the disk illuminate it, and those that miss it give the time
# at which the lamp's direct light reaches the observer.
angle = np.linspace(0, 180, 20_001)
lamp = hole.emit(r=height, theta=0, angle=angle, crossings=1)
hits_disk = (lamp.r[0] > hole.horizon) & (lamp.r[0] < 2 * outer)
r, blueshift, lag = lamp.r[0, hits_disk], lamp.shift[0, hits_disk], lamp.delay[0, hits_disk]
misses = lamp.escaped & np.isnan(lamp.r[0])
direct_delay = np.interp(np.cos(np.radians(theta)), lamp.sky[2, misses], lamp.sky_delay[misses])

# The photon flux on the disk is the lamp's solid angle per unit proper area. For orbiting gas, a
# ring's area is 2πr dr times dt/dτ. With the lamp on the axis, the blueshift is dt/dτ times the
# lamp's lapse, which is a constant.
photons = np.gradient(-np.cos(np.radians(angle[hits_disk])), r) / (r * blueshift)
emissivity = photons * blueshift**PHOTON_INDEX

# The observer's rays are spaced evenly in ln b, where b is the impact parameter, so each stands for
# an area of the screen that is proportional to b².
random = np.random.default_rng(1)
b, azimuth = np.geomspace(1, outer + 5, 3_000_000), random.uniform(0, 2 * np.pi, 3_000_000)
rays = hole.trace(theta, b * np.cos(azimuth), b * np.sin(azimuth), crossings=1)
seen = (rays.r[0] > hole.isco) & (rays.r[0] < outer)
radius, g = rays.r[0, seen], rays.shift[0, seen]
weight = b[seen] ** 2 * g**3 * np.interp(radius, r, emissivity)
delay = np.interp(radius, r, lag) + rays.delay[0, seen] - direct_delay

bins = np.linspace(2, 8, 181)
flux = np.histogram(LINE * g, bins, weights=weight)[0]
mean_lag = np.histogram(LINE * g, bins, weights=weight * delay)[0] / np.where(flux, flux, np.nan)

figure, (top, bottom) = plt.subplots(2, sharex=True, figsize=(8, 6), layout="constrained")
top.stairs(flux / flux.max(), bins, fill=True)
top.set(ylabel="photons", title=f"a = {hole.spin}, a lamp at {height} M, seen from {theta}°")
bottom.plot((bins[1:] + bins[:-1]) / 2, mean_lag, color="C1")
bottom.set(xlabel="energy / keV", ylabel="mean lag / M", xlim=(2, 8), ylim=(0, None))
plt.show()
