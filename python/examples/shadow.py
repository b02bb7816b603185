"""The shadow against spin, seen from the equator."""

import matplotlib.pyplot as plt

import kerr_render as kr

figure, axes = plt.subplots(figsize=(7, 6), layout="constrained")
for index, spin in enumerate([0, 0.5, 0.8, 0.95, 0.9999]):
    x, y = kr.BlackHole(spin).shadow(theta=90)
    axes.plot(x, y, color=plt.colormaps["plasma"](index / 5), label=f"a = {spin}")

axes.set(xlabel="x / M", ylabel="y / M", aspect="equal", title="The shadow, seen from the equator")
axes.legend(loc="center", frameon=False)
plt.show()
