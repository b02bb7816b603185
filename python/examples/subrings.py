"""M87*'s subrings, and the baselines on which each outshines the one before."""

import matplotlib.pyplot as plt
import numpy as np

import kerr_render as kr

image = kr.Scene("m87").render(size=(512, 512))
baselines = np.linspace(0, 200e9, 800)

figure, axes = plt.subplot_mosaic("012;vvv", figsize=(10, 7), layout="constrained")
for n in range(3):
    ring = image.subring(n)
    flux = ring.stokes[0]
    axes[str(n)].imshow(flux, extent=ring.extent, cmap="inferno")
    axes[str(n)].set(title=f"n = {n}: {flux.sum():.3f} Jy", xlabel="µas east")
    axes["v"].semilogy(baselines / 1e9, abs(ring.visibilities(baselines, 0)), label=f"n = {n}")

axes["0"].set(ylabel="µas north")
axes["v"].set(
    xlabel="east–west baseline / Gλ", ylabel="amplitude / Jy", xlim=(0, 200), ylim=(1e-5, 1)
)
axes["v"].legend(frameon=False, ncols=3)
plt.show()
