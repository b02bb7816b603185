"""The Blender side of `tests/suite/moves.rs`.

It takes `-- JOB [CAMERA_FILE]`, and writes `result.json`. The jobs are:

project: import our camera, and report the pixels at which it sees the points in `markers.json`.
export:  animate a camera here, export it as glTF and `.chan`, and report those pixels for it.
light:   import our camera, and render `world.exr` as the environment, to `theirs.exr`.
"""

import json
import sys
from pathlib import Path

import addon_utils
import bpy
import numpy
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

# The glTF add-on of Debian's Blender uses a name that Debian's numpy has dropped.
numpy.bool = bool
addon_utils.enable("io_anim_nuke_chan")
scene = bpy.context.scene
scene.render.fps, scene.frame_end = 12, 24
scene.render.resolution_x, scene.render.resolution_y = 960, 540
for name in ["Cube", "Light"]:
    bpy.data.objects.remove(bpy.data.objects[name])
bpy.context.view_layer.objects.active = scene.camera


def import_camera(name):
    if name.endswith(".chan"):
        bpy.ops.import_scene.import_chan(
            filepath=name, rotation_order="ZXY", sensor_width=24.576, sensor_height=18.672
        )
    else:
        bpy.data.objects.remove(scene.camera)
        bpy.ops.import_scene.gltf(filepath=name)
        scene.camera = next(node for node in scene.objects if node.type == "CAMERA")


def project_markers():
    """Return the markers' pixel coordinates, from the top left, in each of a few frames."""
    markers = json.loads(Path("markers.json").read_text())
    pixels = {}
    for frame in [1, 7, 13, 24]:
        scene.frame_set(frame)
        seen = [world_to_camera_view(scene, scene.camera, Vector(at)) for at in markers]
        pixels[frame] = [[960 * at.x, 540 * (1 - at.y)] for at in seen]
    return pixels


def export_camera():
    """Swing the camera on a rotating parent, and export the move."""
    crane = bpy.data.objects.new("Crane", None)
    scene.collection.objects.link(crane)
    scene.camera.parent, scene.camera.location = crane, scene.camera.location * 11
    scene.camera.data.lens = 35
    for frame, angles in [(1, (0, 0, 0)), (24, (0.3, -0.4, 2))]:
        crane.rotation_euler = angles
        crane.keyframe_insert("rotation_euler", frame=frame)
    for name, kind in [("theirs.glb", "GLB"), ("theirs.gltf", "GLTF_SEPARATE")]:
        path = str(Path(name).resolve())
        bpy.ops.export_scene.gltf(filepath=path, export_format=kind, export_cameras=True)
    bpy.ops.export.export_chan(filepath="theirs.chan")


def render_environment():
    """Render the environment map alone, with Cycles."""
    nodes = scene.world.node_tree.nodes
    texture = nodes.new("ShaderNodeTexEnvironment")
    texture.image = bpy.data.images.load(str(Path("world.exr").resolve()))
    scene.world.node_tree.links.new(texture.outputs[0], nodes["Background"].inputs[0])
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = 16, False
    scene.render.resolution_x, scene.render.resolution_y = 160, 90
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = str(Path("theirs.exr").resolve())
    bpy.ops.render.render(write_still=True)


job, *files = sys.argv[sys.argv.index("--") + 1 :]
for name in files:
    import_camera(name)
if job == "export":
    export_camera()
result = render_environment() if job == "light" else project_markers()
Path("result.json").write_text(json.dumps(result))
