"""A hot spot's light curve over one orbit, and its loop in Q and U."""

import matplotlib.pyplot as plt
import numpy as np

import kerr_render as kr

scene = kr.Scene(
    {
        "black_hole": {"spin": 0.5},
        "camera": {"projection": "distant", "theta": 160},
        "plasma": {"model": "hot-spot", "orbit": 11, "field": "vertical"},
        "animation": {"duration": 4},
    }
)
curve = scene.light_curve()
i, q, u, _ = 1e3 * curve.stokes

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.5), layout="constrained")
left.plot(curve.time, i, label="I")
left.plot(curve.time, np.hypot(q, u), label="polarized")
left.set(xlabel="time / M", ylabel="flux / mJy", ylim=(0, None), title="A hot spot at 11 M")
left.legend(frameon=False)
points = right.scatter(q, u, c=curve.time, cmap="viridis")
right.set(xlabel="Q / mJy", ylabel="U / mJy", aspect="equal", title="In a vertical field")
figure.colorbar(points, label="time / M")
plt.show()
