//! The cameras, clips and encodings of glTF files. Expected values follow from the glTF 2.0 specification.

use serde_json::Value;

use super::*;

/// A glTF document and its buffer. The camera is 10 units in front of a parent with a scale of 2, whose rotation is
/// animated over one second by these quaternions.
pub fn rig(interpolation: &str, rotations: &[[f32; 4]]) -> (serde_json::Value, Vec<u8>) {
    let numbers = [5.0, 6.0].iter().chain(rotations.as_flattened());
    let document = json!({
        "nodes": [
            { "children": [1], "scale": [2, 2, 2] },
            { "name": "Main", "camera": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 10, 1] },
        ],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 2.0 * 0.5f64.atan(), "aspectRatio": 2, "znear": 1 } }],
        "animations": [{
            "samplers": [{ "input": 0, "output": 1, "interpolation": interpolation }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "rotation" } }],
        }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR" },
            { "bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": rotations.len(), "type": "VEC4" },
        ],
        "bufferViews": [{ "buffer": 0 }],
        "buffers": [{ "uri": "the%20rig.bin" }],
    });
    (document, numbers.flat_map(|number| number.to_le_bytes()).collect())
}

/// The two quaternions of a quarter turn about y.
pub const QUARTER_TURN: [[f32; 4]; 2] = [
    [0.0, 0.0, 0.0, 1.0],
    [0.0, std::f32::consts::FRAC_1_SQRT_2, 0.0, std::f32::consts::FRAC_1_SQRT_2],
];

#[test]
fn a_gltf_camera_follows_its_parents_with_each_kind_of_interpolation() {
    // A cubic spline's keys are each an in-tangent, a value and an out-tangent.
    let eased = [[0.0; 4], QUARTER_TURN[0], [0.0; 4], [0.0; 4], QUARTER_TURN[1], [0.0; 4]];
    for (interpolation, rotations, seconds, degrees) in [
        ("LINEAR", &QUARTER_TURN[..], 0.25, 22.5),
        ("STEP", &QUARTER_TURN, 0.75, 0.0),
        ("STEP", &QUARTER_TURN, 1.0, 90.0),
        ("CUBICSPLINE", &eased, 0.5, 45f64),
    ] {
        let ((document, buffer), folder) = (rig(interpolation, rotations), ScratchFolder::new());
        folder.write("the rig.bin", buffer);
        let film =
            animation("", &format!("move.file={}", folder.write("a.gltf", document.to_string())));
        let (sin, cos) = degrees.to_radians().sin_cos();
        assert_eq!(film.frames(), 25);
        assert_pose(
            &film,
            seconds,
            [[20.0 * sin, -20.0 * cos, 0.0], [-sin, cos, 0.0], [cos - sin, sin + cos, 0.0]],
        );
    }
}

/// A glTF document whose buffer is in a file beside it. At first it has one still camera, at z = 60.
struct Gltf {
    document: Value,
    buffer: Vec<u8>,
}

impl Gltf {
    fn new() -> Self {
        let document = json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "camera": 0, "translation": [0, 0, 60] }],
            "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.6, "znear": 0.1 } }],
            "animations": [], "accessors": [], "bufferViews": [],
            "buffers": [{ "uri": "a.bin" }],
        });
        Self { document, buffer: Vec::new() }
    }

    /// Adds an item to one of the document's arrays, and returns its index.
    fn push(&mut self, array: &str, item: Value) -> usize {
        let array = self.document[array].as_array_mut().unwrap();
        array.push(item);
        array.len() - 1
    }

    /// Adds a buffer view.
    fn view(&mut self, bytes: impl IntoIterator<Item = u8>) -> usize {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        let length = self.buffer.len() - offset;
        self.push("bufferViews", json!({ "buffer": 0, "byteOffset": offset, "byteLength": length }))
    }

    /// Adds an accessor with two elements, of floats.
    fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        let view = self.view(numbers.iter().flat_map(|number| number.to_le_bytes()));
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5126, "count": 2, "type": kind }),
        )
    }

    /// Adds a clip of one second, which gives a property the two values of the accessor `output`.
    fn clip(&mut self, name: &str, target: Value, output: usize) {
        let input = self.floats("SCALAR", &[0.0, 1.0]);
        let clip = json!({
            "name": name,
            "samplers": [{ "input": input, "output": output }],
            "channels": [{ "sampler": 0, "target": target }],
        });
        self.push("animations", clip);
    }

    /// Adds a clip that moves the camera to z = 30.
    fn dolly(mut self) -> Self {
        let output = self.floats("VEC3", &[0.0, 0.0, 60.0, 0.0, 0.0, 30.0]);
        self.clip("dolly", json!({ "node": 0, "path": "translation" }), output);
        self
    }

    /// Adds a clip that turns a node 90° to the left.
    fn pan(mut self, node: usize) -> Self {
        let output = self.floats("VEC4", QUARTER_TURN.as_flattened());
        self.clip("pan", json!({ "node": node, "path": "rotation" }), output);
        self
    }

    fn open(&self, settings: &str) -> Result<Animation, String> {
        let files = [("a.gltf", self.document.to_string().into()), ("a.bin", self.buffer.clone())];
        let files = HashMap::from(files.map(|(name, bytes)| (PathBuf::from(name), bytes)));
        Animation::from_files(&draft(&format!("{settings} move.file=a.gltf")), &files)
            .map_err(|report| report.to_string())
    }

    #[track_caller]
    fn assert_refused(&self, settings: &str, words: &str) {
        let message = self.open(settings).err().expect("it was read");
        assert!(message.contains(words), "no {words:?} in\n{message}");
    }

    /// Asserts the camera's distance from the hole after a second, and how far it has turned to the left in degrees.
    #[track_caller]
    fn assert_ends(&self, settings: &str, distance: f64, degrees: f64) {
        let [position, forward, _] = pose(&self.open(settings).unwrap().scene_at(1.0).unwrap());
        assert_within("the camera's distance", position.norm() - distance, 1e-5);
        // A normalized short holds an angle to about 0.002°.
        assert_within("its turn", (-forward.x).atan2(forward.y).to_degrees() - degrees, 5e-3);
    }
}

#[test]
fn one_clip_is_chosen_by_its_name_or_number_and_none_are_blended() {
    let file = Gltf::new().dolly().pan(0);
    file.assert_refused("", "`move.clip` must name or number one of the clips that move its camera, which are \"dolly\", \"pan\"");
    file.assert_refused("move.clip='3'", "`move.clip`");
    file.assert_refused("move.clip=all", "`move.clip`");
    file.assert_ends("move.clip=dolly", 30.0, 0.0);
    file.assert_ends("move.clip=PAN", 60.0, 90.0);
    file.assert_ends("move.clip=2", 60.0, 90.0);
    Gltf::new().assert_refused("move.clip='1'", "no clip moves its camera");

    // A clip of another object does not count, and Blender has a clip for each part of a rig.
    let mut file = Gltf::new().dolly().pan(1);
    file.push("nodes", json!({}));
    file.assert_ends("", 30.0, 0.0);
    file.document["nodes"][1]["children"] = json!([0]);
    file.assert_refused("", "or be \"all\"");
    file.assert_ends("move.clip=all", 30.0, 90.0);
    file.document["asset"]["generator"] = "Khronos glTF Blender I/O v3.4.50".into();
    file.assert_ends("", 30.0, 90.0);
}

#[test]
fn a_camera_with_no_name_of_its_own_is_chosen_by_its_number() {
    let mut file = Gltf::new();
    file.push("nodes", json!({ "camera": 0, "translation": [0, 0, 40] }));
    let orthographic = file.push("cameras", json!({ "type": "orthographic", "orthographic": {} }));
    file.push("nodes", json!({ "camera": orthographic }));
    file.assert_refused("", "which are 1, 2, 3");
    file.assert_ends("move.camera='1'", 60.0, 0.0);
    file.assert_ends("move.camera=2", 40.0, 0.0);
    file.assert_refused("move.camera='3'", "orthographic");
    file.document["cameras"][0]["name"] = "Lens".into();
    file.assert_refused("move.camera=lens", "1 (\"Lens\"), 2 (\"Lens\"), 3");
}

#[test]
fn a_camera_of_another_shape_than_the_picture_gets_a_warning() {
    let mut file = Gltf::new();
    let warning = |file: &Gltf, settings: &str| warnings(&file.open(settings).unwrap());
    assert_eq!(warning(&file, "render.width=160 render.height=90"), "");
    file.document["cameras"][0]["perspective"]["aspectRatio"] = json!(9.0 / 16.0);
    // (9/16)² of the height is left.
    let cropped = warning(&file, "render.width=160 render.height=90");
    assert!(
        cropped.contains("cropped to 32%") && cropped.contains("`render.height` = 284"),
        "{cropped}"
    );
    assert_eq!(warning(&file, "render.width=160 render.height=284"), "");
    assert_eq!(warning(&file, "camera.projection=fisheye"), "");
}

#[test]
fn a_rotation_is_read_from_each_kind_of_normalized_integer() {
    // Each last quaternion is (0, y, 0, w), which is a turn of 2 atan(y/w). The first is a turn of 40°.
    for (component_type, bytes, one, [y, w]) in [
        (5122, 2, 32767, [11207, 30791]),
        (5123, 2, 65535, [22414, 61583]),
        (5120, 1, 127, [-43, 119]),
        (5121, 1, 255, [87, 240]),
    ] {
        let mut file = Gltf::new();
        let numbers: [i32; 8] = [0, 0, 0, one, 0, y, 0, w];
        let view = file.view(
            numbers.into_iter().flat_map(|number| number.to_le_bytes().into_iter().take(bytes)),
        );
        let accessor = json!({ "bufferView": view, "componentType": component_type, "normalized": true, "count": 2, "type": "VEC4" });
        let output = file.push("accessors", accessor);
        file.clip("pan", json!({ "node": 0, "path": "rotation" }), output);
        file.assert_ends("", 60.0, 2.0 * f64::from(y).atan2(w.into()).to_degrees());
    }
}

#[test]
fn strides_sparse_values_and_an_animated_aspect_ratio_are_read() {
    let translation = json!({ "node": 0, "path": "translation" });
    let mut file = Gltf::new();
    let output = file.floats("VEC3", &[0.0, 0.0, 60.0, 99.0, 0.0, 0.0, 30.0]);
    file.document["bufferViews"][0]["byteStride"] = 16.into();
    file.clip("dolly", translation, output);
    file.assert_ends("", 30.0, 0.0);

    let (indices, values) =
        (file.view([1]), file.view([0.0, 0.0, 20f32].map(f32::to_le_bytes).concat()));
    file.document["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values },
    });
    file.assert_ends("", 20.0, 0.0);

    let mut file = Gltf::new();
    let output = file.floats("SCALAR", &[3.0, 1.0]);
    let pointer =
        json!({ "KHR_animation_pointer": { "pointer": "/cameras/0/perspective/aspectRatio" } });
    file.clip("squeeze", json!({ "path": "pointer", "extensions": pointer }), output);
    let expected = 2.0 * (3.0 * 0.3f64.tan()).atan().to_degrees();
    assert_within("its field of view", field_of_view(&file.open("").unwrap()) - expected, 1e-5);
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_the_true_cause() {
    // The compressed data is in the first buffer, and the views refer to a second that has none.
    let mut file = Gltf::new().dolly().pan(0);
    file.document["extensionsRequired"] =
        json!(["KHR_draco_mesh_compression", "EXT_meshopt_compression"]);
    file.assert_ends("move.clip=dolly", 30.0, 0.0);
    file.push(
        "buffers",
        json!({ "extensions": { "EXT_meshopt_compression": { "fallback": true } } }),
    );
    file.document["bufferViews"][0]["buffer"] = 1.into();
    file.document["bufferViews"][0]["extensions"] =
        json!({ "EXT_meshopt_compression": { "buffer": 0 } });
    file.assert_refused("", "compressed by EXT_meshopt_compression");

    for (pointer, value, words) in [
        ("/asset/version", json!("3.0"), "version 3.0"),
        ("/cameras/0/perspective/yfov", json!(40), "radians"),
        ("/accessors/0/type", json!("VEC2"), "must be a VEC3"),
        ("/accessors/0/count", json!(1), "has 1 values, and its keys need 2"),
        ("/bufferViews/0/byteLength", json!(20), "cut short"),
        ("/buffers/0/uri", json!("data:application/octet-stream;base64,?"), "not base64"),
        ("/animations/0/channels/0/sampler", json!(1), "does not have"),
    ] {
        let mut file = Gltf::new().dolly();
        *file.document.pointer_mut(pointer).unwrap() = value;
        file.assert_refused("", words);
    }
    assert_refused("", "a.glb", b"glTF\x01\0\0\0\x14\0\0\0\0\0\0\0\0\0\0\0", &["version 1"]);
}

#[test]
fn a_camera_may_have_64_parents_and_no_more() {
    let mut file = Gltf::new();
    for child in 0..64 {
        file.push("nodes", json!({ "children": [child], "translation": [0, 0, 1] }));
    }
    file.assert_ends("", 124.0, 0.0);
    file.push("nodes", json!({ "children": [64] }));
    file.assert_refused("", "more than 64 parents");
}

#[test]
fn a_last_key_between_frames_does_not_slow_the_camera() {
    // The key at 1 s is 11.6 frames in, so the thirteenth frame is past it.
    let settings = "animation.fps=11.6 animation.rate=100 camera.release=1.1";
    let film = Gltf::new().dolly().open(settings).unwrap();
    let radial = film.scene_at(1.1).unwrap().optics.camera.placement().r;
    assert_within("its place at its release", radial - 27.0, 1e-6);
}
