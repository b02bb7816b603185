//! A glTF file that holds one camera, with a key for each frame.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{CHUNK_TYPES, FLOAT_COMPONENT_TYPE, MAGIC, POINTER_EXTENSION};
use crate::scene::camera_files::{FileConventions, Pose};

/// The format has no fisheye and no 360° camera, so those are given this tangent of half their field.
const FALLBACK_TAN_HALF_FOV: f64 = 1.0;
/// Where the camera's view begins and ends, in the file's units.
const CLIP_DISTANCES: [f64; 2] = [0.01, 1e6];

pub fn write(poses: &[Pose], terms: &FileConventions, is_binary: bool) -> Vec<u8> {
    // Blender has frame n at n/fps.
    let times: Vec<_> = (1..=poses.len()).map(|frame| frame as f64 / terms.fps).collect();
    let places: Vec<_> = poses.iter().flat_map(|pose| <[f64; 3]>::from(pose.position)).collect();
    // A quaternion and its negative are one turn. Each gets the sign of the last, so that players blend the short way.
    let turns = poses.iter().scan(poses[0].orientation.coords, |last, pose| {
        *last = pose.orientation.coords * 1f64.copysign(last.dot(&pose.orientation.coords));
        Some(<[f64; 4]>::from(*last))
    });
    let turns: Vec<_> = turns.flatten().collect();
    let fields: Vec<_> = poses
        .iter()
        .map(|pose| {
            2.0 * (pose.tan_half_fov.unwrap_or(FALLBACK_TAN_HALF_FOV) / terms.aspect).atan()
        })
        .collect();

    let mut document = json!({
        "asset": { "version": "2.0", "generator": concat!("kerr-render ", env!("CARGO_PKG_VERSION")) },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "kerr-render", "camera": 0, "translation": places[..3], "rotation": turns[..4] }],
        "cameras": [{
            "type": "perspective",
            "perspective": { "yfov": fields[0], "aspectRatio": terms.aspect, "znear": CLIP_DISTANCES[0], "zfar": CLIP_DISTANCES[1] },
        }],
    });
    let mut curves = vec![
        (json!({ "node": 0, "path": "translation" }), "VEC3", places),
        (json!({ "node": 0, "path": "rotation" }), "VEC4", turns),
    ];
    if fields.iter().any(|field| (field / fields[0] - 1.0).abs() > 1e-9) {
        let pointer = json!({ POINTER_EXTENSION: { "pointer": "/cameras/0/perspective/yfov" } });
        curves.push((json!({ "path": "pointer", "extensions": pointer }), "SCALAR", fields));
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

/// Gives a document an animation of some curves, each with its target and its type. Returns the bytes of its buffer.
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
