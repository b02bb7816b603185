"""A sweep of spin and inclination. The sky and its stars are loaded once."""

import matplotlib.pyplot as plt

import kerr_render as kr

spins, thetas = [-0.9, 0, 0.99], [15, 60, 85]
scene = kr.Scene("gargantua")
scene["camera.fov"] = 55

plt.style.use("dark_background")
figure, axes = plt.subplots(3, 3, figsize=(12, 8.2), layout="constrained")
for row, theta in zip(axes, thetas):
    for panel, spin in zip(row, spins):
        scene.update({"black_hole.spin": spin, "camera.theta": theta})
        panel.imshow(scene.render(size=(640, 400)).srgb)
        panel.set_title(f"a = {spin}, θ = {theta}°")
        panel.set_axis_off()
plt.show()
