"""What the tests ask of Blender: to take our camera and our environment, and to make a camera of its own."""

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


def take(name):
    if name.endswith(".chan"):
        bpy.ops.import_scene.import_chan(
            filepath=name, rotation_order="ZXY", sensor_width=32, sensor_height=18
        )
    else:
        bpy.data.objects.remove(scene.camera)
        bpy.ops.import_scene.gltf(filepath=name)
        scene.camera = next(thing for thing in scene.objects if thing.type == "CAMERA")


def project():
    markers = json.loads(Path("markers.json").read_text())
    places = {}
    for frame in [1, 7, 13, 24]:
        scene.frame_set(frame)
        seen = [world_to_camera_view(scene, scene.camera, Vector(at)) for at in markers]
        places[frame] = [[960 * at.x, 540 * (1 - at.y)] for at in seen]
    return places


def export():
    crane = bpy.data.objects.new("Crane", None)
    scene.collection.objects.link(crane)
    scene.camera.parent, scene.camera.location = crane, scene.camera.location * 11
    scene.camera.data.lens = 35
    for frame, turn in [(1, (0, 0, 0)), (24, (0.3, -0.4, 2))]:
        crane.rotation_euler = turn
        crane.keyframe_insert("rotation_euler", frame=frame)
    for name, kind in [("theirs.glb", "GLB"), ("theirs.gltf", "GLTF_SEPARATE")]:
        path = str(Path(name).resolve())
        bpy.ops.export_scene.gltf(filepath=path, export_format=kind, export_cameras=True)
    bpy.ops.export.export_chan(filepath="theirs.chan")


def light():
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
    take(name)
if job == "export":
    export()
Path("said.json").write_text(json.dumps(light() if job == "light" else project()))
