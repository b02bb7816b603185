"""A map of the redshift over an opaque thin disk."""

import matplotlib.pyplot as plt
import numpy as np

import kerr_render as kr

hole = kr.BlackHole(0.9)
x, y = np.linspace(-22, 22, 1400), np.linspace(-10, 14, 760)[:, None]
rays = hole.trace(theta=80, x=x, y=y, crossings=3)

# Each ray shows the first of its crossings that is on the disk.
on_disk = (rays.r > hole.isco) & (rays.r < 20)
shift = np.select(list(on_disk), list(rays.shift), np.nan)

figure, axes = plt.subplots(figsize=(10, 5), layout="constrained")
image = axes.imshow(
    shift, extent=(-22, 22, -10, 14), origin="lower", cmap="RdBu", vmin=0.4, vmax=1.6
)
axes.set(xlabel="x / M", ylabel="y / M", facecolor="black", title="A disk at 80°, with a = 0.9")
figure.colorbar(image, label="frequency seen / emitted", extend="min", shrink=0.9)
plt.show()
