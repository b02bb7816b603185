//! Camera moves that are exported to and imported from other programs, as Nuke's `.chan` files and as glTF.
//!
//! A round trip must give the same picture. Poses from small hand-written files are compared with their geometry, and
//! Blender checks both directions by projecting markers.

mod chan;
mod gltf;
mod paths;

use std::collections::HashMap;
use std::path::PathBuf;

use kerr_render::scene::{Animation, MoveFormat, Scene};
use nalgebra::Vector3;
use serde_json::json;

use crate::compare::{Limit, Reference};
use crate::support::*;
use gltf::{QUARTER_TURN, rig};

/// A move that zooms, rolls, and passes close to the pole.
const SWOOP: &str = "camera = { r = 60, theta = 80, phi = -20, fov = 50 }\nanimation = { fps = 12, duration = 2 }\n\
    keyframe = [{ time = 1, camera = { r = 45, theta = 4, yaw = 6, pitch = -4, roll = 170 } }, \
    { time = 2, camera = { r = 40, theta = 60, phi = 250, fov = 70, roll = 400 } }]";

/// An animation whose camera comes from the move file `name`, which is given as `bytes`. An error is its message.
fn with_file(text: &str, settings: &str, name: &str, bytes: &[u8]) -> Result<Animation, String> {
    let draft = with_settings(
        kerr_render::scene::Draft::parse(text).unwrap(),
        &format!("{settings} move.file={name}"),
    );
    Animation::from_files(&draft, &HashMap::from([(PathBuf::from(name), bytes.to_vec())]))
        .map_err(|report| report.to_string())
}

/// The camera's position, and the directions in which it looks through the picture's center and through the middle of
/// its right edge. All are Cartesian, with the spin along z.
fn pose(scene: &Scene) -> [Vector3<f64>; 3] {
    let (camera, size) = (&scene.optics.camera, scene.optics.size);
    let ((sin, cos), (y, x)) = (camera.placement().theta.sin_cos(), scene.look.azimuth.sin_cos());
    let [outward, east] = [Vector3::new(sin * x, sin * y, cos), Vector3::new(-y, x, 0.0)];
    let look = |col: f64| {
        nalgebra::Matrix3::from_columns(&[outward, east, outward.cross(&east)])
            * camera.look(size, [col, size.center()[1]]).0
    };
    [outward * camera.placement().r, look(size.center()[0]), look(size.width as f64 - 0.5)]
}

/// Asserts that [`pose`] at a time is `expected`, whose directions need not be normalized.
fn assert_pose(film: &Animation, seconds: f64, expected: [[f64; 3]; 3]) {
    let found = pose(&film.scene_at(seconds).unwrap());
    let [position, forward, right] = expected.map(Vector3::from);
    let errors =
        [found[0] - position, found[1] - forward.normalize(), found[2] - right.normalize()];
    assert!(errors.iter().all(|error| error.norm() < 1e-5), "{found:?}");
}

/// The camera's horizontal field of view at the start, in degrees.
fn field_of_view(film: &Animation) -> f64 {
    let [_, center, edge] = pose(&film.scene_at(0.0).unwrap());
    2.0 * center.angle(&edge).to_degrees()
}

fn warnings(film: &Animation) -> String {
    film.warnings().iter().map(ToString::to_string).collect()
}

/// Asserts that a move is refused, with a message that has all of `words`.
#[track_caller]
fn assert_refused(settings: &str, name: &str, bytes: impl AsRef<[u8]>, words: &[&str]) {
    let message = with_file("", settings, name, bytes.as_ref()).err().expect("it was read");
    words.iter().for_each(|word| assert!(message.contains(word), "no {word:?} in\n{message}"));
}

#[test]
fn a_camera_that_is_written_and_read_back_gives_the_same_picture() {
    let built_in = |name: &str| kerr_render::scene::BuiltIn::named(name).unwrap().text;
    for (text, settings, scale, frames) in [
        (SWOOP, "disk.outer=15", 0.01, &[1, 13, 24][..]),
        (
            SWOOP,
            "disk.outer=15 move.up=z move.order=xyz move.lens=focal-length camera.motion=path animation.rate=900",
            1.0,
            &[2, 8, 20],
        ),
        (
            SWOOP,
            "disk.outer=15 camera.projection=dome camera.tilt=20 move.order=yzx animation.shutter=0.02",
            1.0,
            &[1, 7, 24],
        ),
        (built_in("fly-by"), "", 1.0, &[1, 150, 288]),
        (built_in("descent"), "", 1.0, &[1, 200, 500]),
        (built_in("retrograde"), "camera.theta=0 move.order=xyz move.sensor_height=24", 1.0, &[1]),
    ] {
        // A file holds no velocity, and one that is derived from its frames differs a little from that of keyframes.
        let (what, limit) = match settings.contains("path") || text.contains("release") {
            true => ("a picture from a path that was written and read", Limit::SideBySide),
            false => ("a picture from a camera that was written and read", Limit::OneCode),
        };
        let settings = format!(
            "{settings} move.scale={scale} render.width=96 film.exposure=0 stars.catalog=none"
        );
        let film = overridden(text, &settings);
        let read_back = |name: &str, more: &str| {
            let bytes = film.camera_move(MoveFormat::of(name.as_ref()).unwrap()).unwrap();
            with_file(text, &format!("{settings} {more}"), name, &bytes).unwrap()
        };
        let copies = ["a.chan", "a.GLTF", "a.glb"].map(|name| read_back(name, ""));
        assert!(frames == [1] || copies.iter().all(|copy| copy.frames() == film.frames()));
        let in_wrong_units = read_back("a.chan", &format!("move.scale={}", 1.1 * scale));
        for &frame in frames {
            let picture = |film: &Animation| absolute_luminance(&render_frame(film, frame));
            let (reference, control) =
                (Reference::new(picture(&film), 96), picture(&in_wrong_units));
            for copy in &copies {
                reference.assert_matches(what, &picture(copy), limit, &control);
            }
        }
    }
}

#[test]
fn a_wrong_move_is_refused_with_its_cause_and_a_changed_one_is_rendered_again() {
    let folder = ScratchFolder::new();
    let (document, buffer) = rig("LINEAR", &QUARTER_TURN);
    let changed = |pointer: &str, value: serde_json::Value| {
        let mut document = document.clone();
        *document.pointer_mut(pointer).unwrap() = value;
        document.to_string()
    };
    folder.write("the rig.bin", &buffer);
    for (name, text, words) in [
        ("a.chan", "1 0 0 50 0 0 0\n2 0 0 50 0 0".into(), "line 2 has 6 numbers"),
        ("a.chan", "1 0 0 50 0 0 0\n1 0 0 50 0 0 0".into(), "line 2 does not have a later frame"),
        ("a.chan", "1 0 0 50 0 0 0\n2 0 nan 50 0 0 0".into(), "not a number"),
        ("a.chan", "1 0 0 50 0 0 0 200".into(), "`move.lens`"),
        ("a.chan", "1 0 0 50 0 0 0\n9e9 0 0 50 0 0 0".into(), "limit"),
        ("a.chan", "1 0 0 1 0 0 0".into(), "`move.scale`"),
        ("a.chan", String::new(), "no line of numbers"),
        ("a.fbx", String::new(), ".chan, .gltf or .glb"),
        ("a.glb", "glTF\x02".into(), "cut short"),
        ("a.gltf", "{}".into(), "no camera"),
        (
            "a.gltf",
            changed("/nodes/0", json!({ "name": "Other", "camera": 0 })),
            "\"Other\", \"Main\"",
        ),
        ("a.gltf", changed("/nodes/0/children", json!([0, 1])), "parents"),
        ("a.gltf", changed("/nodes/0/scale", json!([0, 0, 0])), "no turn"),
        ("a.gltf", changed("/accessors/1/count", json!(u64::MAX)), "cut short"),
        ("a.gltf", changed("/buffers/0/uri", json!("gone.bin")), "gone.bin"),
    ] {
        folder.write(name, text);
        folder.assert_refuses(&format!("check retrograde --set move.file={name}"), &[words]);
    }
    folder.write("a.gltf", document.to_string());
    let job = "retrograde --set move.file=a.gltf --size 16x9 -o f.#.png --frames 1-2 --resume";
    folder.run_ok(job);
    assert!(folder.run_ok(job).stderr.contains("2 already finished"));
    folder.write("the rig.bin", rig("LINEAR", &[QUARTER_TURN[1], QUARTER_TURN[0]]).1);
    assert!(!folder.run_ok(job).stderr.contains("already finished"));
    folder.assert_refuses(
        "camera retrograde --set move.file=a.gltf -o a.gltf",
        &["made from that file"],
    );
}

/// The r, θ and φ of small stars that serve as markers.
const MARKERS: [[f64; 3]; 5] = [
    [8.0, 40.0, 0.0],
    [9.0, 100.0, 70.0],
    [7.0, 60.0, 200.0],
    [10.0, 120.0, -60.0],
    [6.0, 85.0, 130.0],
];

/// Runs a job of `tests/in_blender.py`, and returns its result.
fn blender(folder: &ScratchFolder, arguments: &str) -> serde_json::Value {
    let mut command =
        folder.command("blender", "--background --factory-startup --python-exit-code 1 --python");
    let output = run_command(
        command.arg(repo_path("tests/in_blender.py")).arg("--").args(arguments.split(' ')),
    );
    assert_eq!(output.status, Some(0), "{}{}", output.stdout, output.stderr);
    serde_json::from_slice(&folder.read("result.json")).unwrap()
}

/// The greatest distance in pixels between a marker's centroid in our picture and the point where Blender projects it.
fn marker_error(folder: &ScratchFolder, settings: &str, projected: &serde_json::Value) -> f64 {
    let mut errors = Vec::new();
    for (frame, points) in projected.as_object().unwrap() {
        folder.run_ok(&format!("markers.toml -o a.exr --frames {frame} {settings}"));
        let light = &folder.read_exr("a.exr")["G"];
        for [x, y] in serde_json::from_value::<Vec<[f64; 2]>>(points.clone()).unwrap() {
            let offsets = light.iter().enumerate().map(|(index, &light)| {
                ([(index % 960) as f64 + 0.5 - x, (index / 960) as f64 + 0.5 - y], light)
            });
            let near = Vec::from_iter(offsets.filter(|([x, y], _)| x.hypot(*y) < 5.0));
            let flux: f64 = near.iter().map(|(_, light)| light).sum();
            let [x, y] = [0, 1].map(|axis| {
                near.iter().map(|(offset, light)| offset[axis] * light).sum::<f64>() / flux
            });
            assert!(flux > 0.0, "frame {frame} has no marker there");
            errors.push(x.hypot(y));
        }
    }
    max_of(errors)
}

#[test]
#[ignore = "needs Blender"]
fn markers_project_to_the_same_pixels_in_blender_with_our_camera_and_with_its_own() {
    let folder = ScratchFolder::new();
    let objects = String::from_iter(MARKERS.map(|[r, theta, phi]| {
        format!("{{ kind = 'star', radius = 0.05, r = {r}, theta = {theta}, phi = {phi} }},")
    }));
    let plain = "render = { width = 960, tracer = 'flat' }\nsky.texture = 'none'\nfilm.glare = 0\nmove.scale = 0.5";
    let positions = MARKERS.map(|[r, theta, phi]| {
        let ((sin, cos), (y, x)) = (theta.to_radians().sin_cos(), phi.to_radians().sin_cos());
        [sin * x, sin * y, cos].map(|part| 2.0 * r * part)
    });
    folder.write("markers.json", json!(positions).to_string());
    // Blender 3.4 reads no animated field of view from glTF.
    for (name, zoom) in
        [("ours.gltf", "fov = 50"), ("ours.glb", "fov = 50"), ("ours.chan", "fov = 70")]
    {
        folder.write(
            "markers.toml",
            format!("{}\n{plain}\nobject = [{objects}]", SWOOP.replace("fov = 70", zoom)),
        );
        folder.run_ok(&format!("camera markers.toml -o {name}"));
        assert_within(
            "markers through our camera in Blender, in pixels",
            marker_error(&folder, "", &blender(&folder, &format!("project {name}"))),
            0.2,
        );
    }
    folder.write("markers.toml", format!("animation.fps = 12\n{plain}\nobject = [{objects}]"));
    let projected = blender(&folder, "export");
    for file in [
        "theirs.glb",
        "theirs.gltf",
        "theirs.chan --set move.order=xyz --set move.sensor_width=36 --set move.sensor_height=24",
    ] {
        assert_within(
            "markers through Blender's camera, in pixels",
            marker_error(&folder, &format!("--set move.file={file}"), &projected),
            0.2,
        );
    }
}

#[test]
#[ignore = "needs Blender"]
fn our_environment_map_seen_through_our_camera_in_blender_is_our_picture() {
    let folder = ScratchFolder::new();
    let shot = "retrograde --set sky.texture=grid --set camera.phi=40 --set camera.yaw=20 --set camera.roll=30 --set camera.fov=100 \
                --set camera.motion=orbit --set film.glare=0";
    folder.run_ok(&format!("camera {shot} -o ours.glb"));
    folder.run_ok(&format!(
        "{shot} -o world.exr --size 1024x512 --set camera.projection=environment"
    ));
    folder.run_ok(&format!("{shot} -o ours.exr --size 160x90"));
    folder.run_ok(&format!("{shot} -o turned.exr --size 160x90 --set camera.yaw=22"));
    blender(&folder, "light ours.glb");
    let [ours, theirs, turned] = ["ours.exr", "theirs.exr", "turned.exr"]
        .map(|name| box_downsample(&folder.read_exr(name)["R"], 160, 2));
    Reference::new(ours, 80).assert_matches(
        "our environment in Blender, against our picture",
        &theirs,
        Limit::SideBySide,
        &turned,
    );
}
