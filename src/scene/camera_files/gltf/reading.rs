//! Reads a camera from a glTF 2.0 file: samples its world transform and its field of view once for each frame, through
//! the animation of all its ancestor nodes.
//!
//! [`FileConventions`] gives the scene's frame rate, the image's aspect ratio and any name of the camera to read. A
//! *sidecar* is an external buffer file, and a [`Pose`]'s field of view is the horizontal one. An error is a clause
//! about the file, to follow "cannot read FILE:".

use nalgebra::{DVector, Matrix3, Matrix4, Quaternion, UnitQuaternion, Vector3};

use super::constants::POINTER_EXTENSION;
use super::document::{
    self, BROKEN_ANIMATION, Buffers, Document, Interpolation, Node, SidecarReader,
};
use crate::scene::camera_files::conventions::FileConventions;
use crate::scene::camera_files::pose::Pose;
use crate::scene::settings::MAX_FRAMES;

/// The most nodes from a camera up to the root. The limit also stops a cycle.
const MAX_DEPTH: usize = 64;

/// The animation curve of one property, such as a node's rotation.
struct PropertyCurve {
    /// The times of its keys (keyframes) in seconds, in order. There are none for a constant property.
    times: Vec<f64>,
    /// The values at the keys, or the one constant value. For a cubic spline, each key has an in-tangent, a value and
    /// an out-tangent, in that order.
    values: Vec<f64>,
    /// The number of floats in one value: 1, 3, or 4 for a quaternion.
    components: usize,
    interpolation: Interpolation,
}

/// Samples the camera at the scene's frame rate, from the first key to the last. Returns at least one pose, in the
/// file's axes and units, each with its frame counted from 0.
pub fn read(
    bytes: &[u8],
    conventions: &FileConventions,
    read_sidecar: SidecarReader,
) -> Result<Vec<(f64, Pose)>, String> {
    let (document, mut buffers) = document::parse(bytes, read_sidecar)?;
    let (node, camera) = choose_camera(&document, conventions.settings.camera.as_deref())?;
    let perspective =
        document.cameras[camera].perspective.as_ref().ok_or("its camera is orthographic")?;
    let mut curve = |pointer: String, constant: &[f64]| {
        PropertyCurve::find(&document, &mut buffers, &pointer, constant)
    };
    let vertical_fov = curve(format!("/cameras/{camera}/perspective/yfov"), &[perspective.yfov])?;
    // The fixed matrix and the translation, rotation and scale curves of each node, from the camera up to the root.
    let mut chain = Vec::new();
    for index in ancestry(&document, node)? {
        let Node { matrix, translation, rotation, scale, .. } = document.nodes[index];
        let curves = [
            curve(format!("/nodes/{index}/translation"), &translation.unwrap_or_default())?,
            curve(format!("/nodes/{index}/rotation"), &rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]))?,
            curve(format!("/nodes/{index}/scale"), &scale.unwrap_or([1.0; 3]))?,
        ];
        chain.push((
            matrix.map_or(Matrix4::identity(), |numbers| Matrix4::from_column_slice(&numbers)),
            curves,
        ));
    }

    let times = || {
        chain
            .iter()
            .flat_map(|(_, curves)| curves)
            .chain([&vertical_fov])
            .flat_map(|curve| curve.times.iter().copied())
    };
    let [first, last] =
        [times().reduce(f64::min), times().reduce(f64::max)].map(Option::unwrap_or_default);
    let frames = ((last - first) * conventions.fps).round() + 1.0;
    if frames > MAX_FRAMES {
        return Err(format!("it has {frames} frames, and the limit is {MAX_FRAMES}"));
    }
    let pose = |frame: f64| {
        let time = first + frame / conventions.fps;
        let local_to_world: Matrix4<f64> =
            chain.iter().rev().map(|(matrix, curves)| matrix * transform(curves, time)).product();
        // Orthonormalize the axes: an ancestor's scale moves a camera, but does not stretch its view.
        let [up, back] = [1, 2].map(|axis| local_to_world.fixed_view::<3, 1>(0, axis).normalize());
        let right = up.cross(&back).normalize();
        let axes = nalgebra::Rotation3::from_matrix_unchecked(Matrix3::from_columns(&[
            right,
            back.cross(&right),
            back,
        ]));
        let tan_half_fov = (vertical_fov.at(time)[0] / 2.0).tan()
            * perspective.aspect_ratio.unwrap_or(conventions.aspect);
        (
            frame,
            Pose {
                position: local_to_world.fixed_view::<3, 1>(0, 3).into(),
                orientation: axes.into(),
                tan_half_fov: Some(tan_half_fov),
            },
        )
    };
    Ok((0..frames as u32).map(f64::from).map(pose).collect())
}

/// The indices of the node and of its camera, where either is called `name`. Without a name, the file must have only
/// one camera node.
fn choose_camera(document: &Document, name: Option<&str>) -> Result<(usize, usize), String> {
    let candidates = document.nodes.iter().enumerate().filter_map(|(index, node)| {
        let camera = document.cameras.get(node.camera?)?;
        Some(((index, node.camera?), [node.name.as_deref(), camera.name.as_deref()]))
    });
    let matches_name = |names: &[Option<&str>; 2]| {
        name.is_none_or(|name| names.iter().flatten().any(|found| found.eq_ignore_ascii_case(name)))
    };
    let names_to_list =
        Vec::from_iter(candidates.clone().take(20).map(|(_, [node_name, camera])| {
            format!("{:?}", node_name.or(camera).unwrap_or_default())
        }));
    match Vec::from_iter(candidates.filter(|(_, names)| matches_name(names)))[..] {
        [(only, _)] => Ok(only),
        _ if names_to_list.is_empty() => {
            Err("it has no camera. Blender exports those only if Cameras is ticked, under Include"
                .into())
        }
        _ => Err(format!(
            "`move.camera` must name one of its cameras, which are {}",
            names_to_list.join(", ")
        )),
    }
}

/// A node and its ancestors, from the node up to the root.
fn ancestry(document: &Document, node: usize) -> Result<Vec<usize>, String> {
    let parent =
        |child: &usize| document.nodes.iter().position(|node| node.children.contains(child));
    let chain: Vec<_> = std::iter::successors(Some(node), parent).take(MAX_DEPTH + 1).collect();
    if chain.len() > MAX_DEPTH {
        Err(format!("its camera has more than {MAX_DEPTH} parents"))
    } else {
        Ok(chain)
    }
}

/// A node's local transform at a time: T × R × S.
fn transform([translation, rotation, scale]: &[PropertyCurve; 3], time: f64) -> Matrix4<f64> {
    let [translation, scale] =
        [translation, scale].map(|curve| Vector3::from_column_slice(curve.at(time).as_slice()));
    Matrix4::new_translation(&translation)
        * quaternion(&rotation.at(time)).to_homogeneous()
        * Matrix4::new_nonuniform_scaling(&scale)
}

fn quaternion(numbers: &DVector<f64>) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(Quaternion::from(numbers.fixed_rows::<4>(0).into_owned()))
}

impl PropertyCurve {
    /// The curve of the property at a JSON pointer. If no channel animates it, the curve is the value `constant`.
    fn find(
        document: &Document,
        buffers: &mut Buffers,
        pointer: &str,
        constant: &[f64],
    ) -> Result<Self, String> {
        let mut channels = document.animations.iter().flat_map(|animation| {
            animation.channels.iter().map(move |channel| (animation, channel))
        });
        let found = channels.find(|(_, document::Channel { target, .. })| match target.node {
            Some(node) => pointer == format!("/nodes/{node}/{}", target.path),
            None => target.extensions[POINTER_EXTENSION]["pointer"] == pointer,
        });
        let components = constant.len();
        let Some((animation, channel)) = found else {
            return Ok(Self {
                times: Vec::new(),
                values: constant.into(),
                components,
                interpolation: Interpolation::Step,
            });
        };
        let &document::Sampler { input, output, interpolation } =
            animation.samplers.get(channel.sampler).ok_or(BROKEN_ANIMATION)?;
        let (times, values) = (
            buffers.read_accessor(document, input, 1)?,
            buffers.read_accessor(document, output, components)?,
        );
        let per_key =
            if interpolation == Interpolation::CubicSpline { 3 * components } else { components };
        let is_valid = values.len() == times.len() * per_key
            && times.is_sorted()
            && times.iter().all(|time| time.is_finite());
        (is_valid && !times.is_empty())
            .then_some(Self { times, values, components, interpolation })
            .ok_or(BROKEN_ANIMATION.into())
    }

    /// The value at a time, interpolated as glTF specifies. It is held constant outside the keys.
    fn at(&self, time: f64) -> DVector<f64> {
        let entry = |index: usize| {
            DVector::from_column_slice(&self.values[index * self.components..][..self.components])
        };
        let is_spline = self.interpolation == Interpolation::CubicSpline;
        let value = |key: usize| entry(if is_spline { 3 * key + 1 } else { key });
        // Key times are rounded to `f32`. The margin keeps a frame that is on a key from falling just short of it.
        let next = self.times.partition_point(|&at| at <= time + 2e-7 * time.abs());
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(next.saturating_sub(1));
        }
        let span = self.times[next] - self.times[next - 1];
        let (from, to, t) = (value(next - 1), value(next), (time - self.times[next - 1]) / span);
        if is_spline {
            // A cubic Hermite spline, with the out-tangent of the key before and the in-tangent of the key after.
            let tangents = entry(3 * next - 1) * (1.0 - t) - entry(3 * next) * t;
            from.lerp(&to, t * t * (3.0 - 2.0 * t)) + tangents * (span * t * (1.0 - t))
        } else if self.components == 4 {
            let rotation = quaternion(&from).try_slerp(&quaternion(&to), t, 1e-9);
            rotation.map_or(from, |rotation| DVector::from_column_slice(rotation.coords.as_slice()))
        } else {
            from.lerp(&to, t)
        }
    }
}
