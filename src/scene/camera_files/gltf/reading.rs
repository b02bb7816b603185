//! Reads a camera from a glTF 2.0 file: samples its world transform and its field of view once for each frame, through
//! the animation of all its ancestor nodes.
//!
//! [`FileConventions`] gives the scene's frame rate, the image's size, and any choice of a camera or of an animation (a
//! *clip*). A *sidecar* is an external buffer file, and a [`Pose`]'s field of view is the horizontal one. An error is a
//! clause about the file, to follow "cannot read FILE:".

use std::f64::consts::PI;

use nalgebra::{Matrix3, Matrix4, Rotation3, Vector3};

use super::accessors::{Buffers, SidecarReader};
use super::choice;
use super::curve::{Curve, quaternion};
use super::document::{BROKEN_REFERENCE, Document, Node};
use crate::scene::Problem;
use crate::scene::camera_files::conventions::FileConventions;
use crate::scene::camera_files::pose::Pose;
use crate::scene::settings::MAX_FRAMES;

/// The most nodes above a camera's own.
const MAX_PARENTS: usize = 64;
/// The fraction by which the aspect ratios of the camera and the image may differ, as whole pixels make them.
const ASPECT_TOLERANCE: f64 = 0.02;

/// All that places a camera and gives its lens.
struct Rig {
    /// The fixed matrix of each node, from the camera's own up to the root.
    matrices: Vec<Matrix4<f64>>,
    /// The vertical field of view and the aspect ratio, and then the translation, rotation and scale of each node.
    curves: Vec<Curve>,
}

/// Samples the camera at the scene's frame rate, from its first key to its last. Returns at least one pose, in the
/// file's axes and units, each with its frame counted from 0. What is probably not meant is added to `warnings`.
pub fn read(
    bytes: &[u8],
    conventions: &FileConventions,
    read_sidecar: SidecarReader,
    warnings: &mut Vec<Problem>,
) -> Result<Vec<(f64, Pose)>, String> {
    let (document, binary_chunk) = Document::parse(bytes)?;
    let mut buffers = Buffers::new(&document, binary_chunk, read_sidecar);
    let rig = Rig::read(&document, &mut buffers, conventions)?;

    let times = || rig.curves.iter().flat_map(|curve| curve.times.iter().copied());
    let [first, last] =
        [times().reduce(f64::min), times().reduce(f64::max)].map(Option::unwrap_or_default);
    let last_key_frame = (last - first) * conventions.fps;
    let frames = last_key_frame.round() + 1.0;
    if frames > MAX_FRAMES {
        return Err(format!("it has {frames} frames, and the limit is {MAX_FRAMES}"));
    }
    warnings.extend(other_aspect(rig.curves[1].at(first)[0], conventions));
    let pose = |frame: f64| {
        // A last frame that falls after the last key would seem to slow the camera, so that key's own time is used.
        let frame = if frame > last_key_frame + 0.01 { last_key_frame } else { frame };
        Ok((frame, rig.pose_at(first + frame / conventions.fps)?))
    };
    (0..frames as u32).map(f64::from).map(pose).collect()
}

impl Rig {
    fn read(
        document: &Document,
        buffers: &mut Buffers,
        conventions: &FileConventions,
    ) -> Result<Self, String> {
        let (node, camera) = choice::camera(document, conventions.settings.camera.as_deref())?;
        let is_orthographic = document.cameras[camera].kind == "orthographic";
        let perspective =
            (document.cameras[camera].perspective.as_ref().filter(|_| !is_orthographic))
                .ok_or("its camera is orthographic; export a perspective one")?;
        // The JSON pointer of each property, and its value where no clip animates it.
        let lens = [
            ("yfov", perspective.yfov),
            ("aspectRatio", perspective.aspect_ratio.unwrap_or(conventions.aspect())),
        ];
        let mut properties =
            Vec::from_iter(lens.map(|(name, value)| {
                (format!("/cameras/{camera}/perspective/{name}"), vec![value])
            }));
        let mut matrices = Vec::new();
        for index in ancestry(document, node)? {
            let Node { matrix, translation, rotation, scale, .. } = document.nodes[index];
            let transform = [
                ("translation", translation.unwrap_or_default().to_vec()),
                ("rotation", rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]).to_vec()),
                ("scale", scale.unwrap_or([1.0; 3]).to_vec()),
            ];
            properties
                .extend(transform.map(|(name, value)| (format!("/nodes/{index}/{name}"), value)));
            matrices.push(
                matrix.map_or(Matrix4::identity(), |numbers| Matrix4::from_column_slice(&numbers)),
            );
        }
        let (pointers, constants): (Vec<_>, Vec<_>) = properties.into_iter().unzip();

        document.check_extensions(camera, &pointers)?;
        let clips = choice::clips(document, &pointers, conventions.settings.clip.as_deref())?;
        let channels = Vec::from_iter(clips.iter().flat_map(|clip| clip.channels_of(&pointers)));
        let curves = pointers.iter().zip(constants).map(|(pointer, constant)| {
            match channels.iter().find(|(animated, _)| animated == pointer) {
                Some((_, sampler)) => {
                    Curve::read(sampler.ok_or(BROKEN_REFERENCE)?, buffers, constant.len())
                }
                None => Ok(Curve::constant(&constant)),
            }
        });
        Ok(Self { matrices, curves: curves.collect::<Result<_, _>>()? })
    }

    /// The pose at a time in seconds.
    fn pose_at(&self, time: f64) -> Result<Pose, String> {
        let [vertical_fov, aspect] = [0, 1].map(|index| self.curves[index].at(time)[0]);
        if !(vertical_fov > 0.0 && vertical_fov < PI && aspect > 0.0) {
            return Err(format!(
                "its camera has the yfov {vertical_fov} and the aspectRatio {aspect}; \
                 each must be over 0, and yfov is in radians, under π"
            ));
        }
        let nodes = self.matrices.iter().zip(self.curves[2..].as_chunks().0);
        let local_to_world: Matrix4<f64> =
            nodes.rev().map(|(matrix, curves)| matrix * transform(curves, time)).product();
        // Orthonormalize the axes: an ancestor's scale moves a camera, but does not stretch its view.
        let [up, back] = [1, 2].map(|axis| local_to_world.fixed_view::<3, 1>(0, axis).normalize());
        let right = up.cross(&back).normalize();
        let axes = Matrix3::from_columns(&[right, back.cross(&right), back]);
        Ok(Pose {
            position: local_to_world.fixed_view::<3, 1>(0, 3).into(),
            orientation: Rotation3::from_matrix_unchecked(axes).into(),
            tan_half_fov: Some((vertical_fov / 2.0).tan() * aspect),
        })
    }
}

/// A node and its ancestors, from the node up to the root.
fn ancestry(document: &Document, node: usize) -> Result<Vec<usize>, String> {
    let mut chain = vec![node];
    while let Some(parent) =
        document.nodes.iter().position(|other| other.children.contains(&chain[chain.len() - 1]))
    {
        if chain.contains(&parent) {
            return Err(format!("its node {parent} is among its own parents"));
        }
        if chain.len() > MAX_PARENTS {
            return Err(format!("its camera has more than {MAX_PARENTS} parents"));
        }
        chain.push(parent);
    }
    Ok(chain)
}

/// A node's local transform at a time: T × R × S.
fn transform([translation, rotation, scale]: &[Curve; 3], time: f64) -> Matrix4<f64> {
    let [translation, scale] =
        [translation, scale].map(|curve| Vector3::from_column_slice(curve.at(time).as_slice()));
    Matrix4::new_translation(&translation)
        * quaternion(&rotation.at(time)).to_homogeneous()
        * Matrix4::new_nonuniform_scaling(&scale)
}

/// Warns if the image has another shape than the camera's, whose width over its height is `aspect`.
fn other_aspect(aspect: f64, conventions: &FileConventions) -> Option<Problem> {
    let (shown_height, width) = (aspect / conventions.aspect(), conventions.size.width);
    (conventions.is_perspective && (shown_height - 1.0).abs() > ASPECT_TOLERANCE).then(|| {
        let effect = if shown_height < 1.0 { "cropped" } else { "extended" };
        let message = format!(
            "the camera in `move.file` has the aspect ratio {aspect:.3}, and the picture has {:.3}, \
             so its view is {effect} to {:.0}% of its height",
            conventions.aspect(),
            100.0 * shown_height
        );
        let height = (width as f64 / aspect).round();
        Problem::new("move.file", message).help(format!(
            "`render.width` = {width} and `render.height` = {height} give the camera's own frame"
        ))
    })
}
