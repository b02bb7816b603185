//! Writes a glTF 2.0 file that holds one animated camera, with a keyframe for each frame. A [`Pose`]'s field of view is
//! the horizontal one, and [`FileConventions`] gives the frame rate and the image's width over its height.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::constants::{CHUNK_TYPES, FLOAT_COMPONENT_TYPE, MAGIC, POINTER_EXTENSION};
use crate::scene::camera_files::conventions::FileConventions;
use crate::scene::camera_files::pose::Pose;

/// The near and far clipping distances, in the file's units.
const CLIP_DISTANCES: [f64; 2] = [0.01, 1e6];

/// The bytes of a `.glb` file if `is_binary`, and otherwise of a `.gltf` file with its buffer embedded. The poses are
/// in the file's axes and units, and there is at least one.
pub fn write(poses: &[Pose], conventions: &FileConventions, is_binary: bool) -> Vec<u8> {
    // Frames count from 1, and frame n is at n/fps seconds, as Blender has it.
    let times: Vec<_> = (1..=poses.len()).map(|frame| frame as f64 / conventions.fps).collect();
    let translations: Vec<_> =
        poses.iter().flat_map(|pose| <[f64; 3]>::from(pose.position)).collect();
    // A quaternion and its negative are the same rotation. Give each the sign that is nearer the previous one, so that
    // players interpolate the short way.
    let rotations = poses.iter().scan(poses[0].orientation.coords, |previous, pose| {
        *previous = pose.orientation.coords * 1f64.copysign(previous.dot(&pose.orientation.coords));
        Some(<[f64; 4]>::from(*previous))
    });
    let rotations: Vec<_> = rotations.flatten().collect();
    let vertical_fovs: Vec<_> = poses
        .iter()
        .map(|pose| 2.0 * (pose.tan_half_fov_or_default() / conventions.aspect()).atan())
        .collect();

    let mut document = json!({
        "asset": { "version": "2.0", "generator": concat!("kerr-render ", env!("CARGO_PKG_VERSION")) },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "kerr-render", "camera": 0, "translation": translations[..3], "rotation": rotations[..4] }],
        "cameras": [{
            "type": "perspective",
            "perspective": { "yfov": vertical_fovs[0], "aspectRatio": conventions.aspect(), "znear": CLIP_DISTANCES[0], "zfar": CLIP_DISTANCES[1] },
        }],
    });
    let mut curves = vec![
        (json!({ "node": 0, "path": "translation" }), "VEC3", translations),
        (json!({ "node": 0, "path": "rotation" }), "VEC4", rotations),
    ];
    // Only a zoom needs the extension KHR_animation_pointer.
    if vertical_fovs.iter().any(|fov| (fov / vertical_fovs[0] - 1.0).abs() > 1e-9) {
        let pointer = json!({ POINTER_EXTENSION: { "pointer": "/cameras/0/perspective/yfov" } });
        curves.push((json!({ "path": "pointer", "extensions": pointer }), "SCALAR", vertical_fovs));
        document["extensionsUsed"] = json!([POINTER_EXTENSION]);
    }
    let buffer = add_animation(&mut document, &times, curves);
    if is_binary {
        return pack_glb(document.to_string().into(), buffer);
    }
    document["buffers"][0]["uri"] =
        format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(buffer)).into();
    format!("{document:#}\n").into()
}

/// Adds an animation to a document, and returns the bytes of its buffer. Each curve has its channel's target, its
/// accessor's type (such as `"VEC3"`), and a value for each of the `times`.
fn add_animation(
    document: &mut Value,
    times: &[f64],
    curves: Vec<(Value, &str, Vec<f64>)>,
) -> Vec<u8> {
    let (mut buffer, mut accessors) = (Vec::new(), Vec::new());
    let lists = curves.iter().map(|(_, kind, numbers)| (*kind, &numbers[..]));
    for (kind, numbers) in [("SCALAR", times)].into_iter().chain(lists) {
        accessors.push(json!({ "bufferView": 0, "byteOffset": buffer.len(), "componentType": FLOAT_COMPONENT_TYPE, "count": times.len(), "type": kind }));
        buffer.extend(numbers.iter().flat_map(|&number| (number as f32).to_le_bytes()));
    }
    (accessors[0]["min"], accessors[0]["max"]) =
        (json!([times[0] as f32]), json!([times[times.len() - 1] as f32]));
    let samplers: Vec<_> =
        (1..=curves.len()).map(|output| json!({ "input": 0, "output": output })).collect();
    let channels: Vec<_> = curves
        .iter()
        .enumerate()
        .map(|(index, (target, ..))| json!({ "sampler": index, "target": target }))
        .collect();
    document["animations"] = json!([{ "samplers": samplers, "channels": channels }]);
    document["accessors"] = accessors.into();
    document["bufferViews"] = json!([{ "buffer": 0, "byteLength": buffer.len() }]);
    document["buffers"] = json!([{ "byteLength": buffer.len() }]);
    buffer
}

/// Packs a document's JSON `text` and its buffer into a version 2 GLB container.
fn pack_glb(mut text: Vec<u8>, buffer: Vec<u8>) -> Vec<u8> {
    text.resize(text.len().next_multiple_of(4), b' ');
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    // The file's header has 12 bytes, and each chunk's has 8.
    let header = [*MAGIC, 2u32.to_le_bytes(), length(28 + text.len() + buffer.len())];
    [
        header.as_flattened(),
        &length(text.len()),
        CHUNK_TYPES[0],
        &text,
        &length(buffer.len()),
        CHUNK_TYPES[1],
        &buffer,
    ]
    .concat()
}
