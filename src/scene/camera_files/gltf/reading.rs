//! A glTF camera's pose in each frame, through all of its parents.

use nalgebra::{DVector, Matrix3, Matrix4, Quaternion, UnitQuaternion, Vector3};

use super::POINTER_EXTENSION;
use super::document::{
    self, BROKEN_ANIMATION, Buffers, Document, Interpolation, Node, SidecarReader,
};
use crate::scene::animation::plan::MAX_FRAMES;
use crate::scene::camera_files::{FileConventions, Pose};

/// The most nodes from a camera up to the root.
const MAX_DEPTH: usize = 64;

/// One property, through any keys that it has.
struct PropertyCurve {
    times: Vec<f64>,
    /// For a spline, each value is between its two tangents.
    values: Vec<f64>,
    components: usize,
    interpolation: Interpolation,
}

/// The poses, with their frames counted from the first key. There is at least one.
pub fn read(
    bytes: &[u8],
    terms: &FileConventions,
    beside: SidecarReader,
) -> Result<Vec<(f64, Pose)>, String> {
    let (document, mut buffers) = document::parse(bytes, beside)?;
    let (node, camera) = choose_camera(&document, terms.settings.camera.as_deref())?;
    let lens = document.cameras[camera].perspective.as_ref().ok_or("its camera is orthographic")?;
    let mut curve = |pointer: String, still: &[f64]| {
        PropertyCurve::find(&document, &mut buffers, &pointer, still)
    };
    let field = curve(format!("/cameras/{camera}/perspective/yfov"), &[lens.yfov])?;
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
            .chain([&field])
            .flat_map(|curve| curve.times.iter().copied())
    };
    let [first, last] =
        [times().reduce(f64::min), times().reduce(f64::max)].map(Option::unwrap_or_default);
    let frames = ((last - first) * terms.fps).round() + 1.0;
    if frames > MAX_FRAMES {
        return Err(format!("it has {frames} frames, and the limit is {MAX_FRAMES}"));
    }
    let pose = |frame: f64| {
        let time = first + frame / terms.fps;
        let whole: Matrix4<f64> =
            chain.iter().rev().map(|(matrix, curves)| matrix * transform(curves, time)).product();
        // A parent's scale moves a camera, and does not stretch its view.
        let [up, back] = [1, 2].map(|axis| whole.fixed_view::<3, 1>(0, axis).normalize());
        let right = up.cross(&back).normalize();
        let axes = nalgebra::Rotation3::from_matrix_unchecked(Matrix3::from_columns(&[
            right,
            back.cross(&right),
            back,
        ]));
        let half_width =
            (field.at(time)[0] / 2.0).tan() * lens.aspect_ratio.unwrap_or(terms.aspect);
        (
            frame,
            Pose {
                position: whole.fixed_view::<3, 1>(0, 3).into(),
                orientation: axes.into(),
                tan_half_fov: Some(half_width),
            },
        )
    };
    Ok((0..frames as u32).map(f64::from).map(pose).collect())
}

/// The node and the camera that are called this, or else the only ones.
fn choose_camera(document: &Document, name: Option<&str>) -> Result<(usize, usize), String> {
    let all = document.nodes.iter().enumerate().filter_map(|(index, node)| {
        let camera = document.cameras.get(node.camera?)?;
        Some(((index, node.camera?), [node.name.as_deref(), camera.name.as_deref()]))
    });
    let is_meant = |names: &[Option<&str>; 2]| {
        name.is_none_or(|name| names.iter().flatten().any(|own| own.eq_ignore_ascii_case(name)))
    };
    let listed = Vec::from_iter(
        all.clone()
            .take(20)
            .map(|(_, [own, camera])| format!("{:?}", own.or(camera).unwrap_or_default())),
    );
    match Vec::from_iter(all.filter(|(_, names)| is_meant(names)))[..] {
        [(only, _)] => Ok(only),
        _ if listed.is_empty() => {
            Err("it has no camera. Blender exports those only if Cameras is ticked, under Include"
                .into())
        }
        _ => Err(format!(
            "`move.camera` must name one of its cameras, which are {}",
            listed.join(", ")
        )),
    }
}

/// A node, its parent and so on.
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
    /// That of the property at a JSON pointer, which has a `still` value unless it is animated.
    fn find(
        document: &Document,
        buffers: &mut Buffers,
        pointer: &str,
        still: &[f64],
    ) -> Result<Self, String> {
        let mut channels = document
            .animations
            .iter()
            .flat_map(|all| all.channels.iter().map(move |channel| (all, channel)));
        let found = channels.find(|(_, document::Channel { target, .. })| match target.node {
            Some(node) => pointer == format!("/nodes/{node}/{}", target.path),
            None => target.extensions[POINTER_EXTENSION]["pointer"] == pointer,
        });
        let components = still.len();
        let Some((animation, channel)) = found else {
            return Ok(Self {
                times: Vec::new(),
                values: still.into(),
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
        let is_sound = values.len() == times.len() * per_key
            && times.is_sorted()
            && times.iter().all(|time| time.is_finite());
        (is_sound && !times.is_empty())
            .then_some(Self { times, values, components, interpolation })
            .ok_or(BROKEN_ANIMATION.into())
    }

    fn at(&self, time: f64) -> DVector<f64> {
        let entry = |index: usize| {
            DVector::from_column_slice(&self.values[index * self.components..][..self.components])
        };
        let is_spline = self.interpolation == Interpolation::CubicSpline;
        let value = |key: usize| entry(if is_spline { 3 * key + 1 } else { key });
        // Times are rounded to `f32`, and a frame that is on a key must not fall short of it.
        let next = self.times.partition_point(|&at| at <= time + 2e-7 * time.abs());
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(next.saturating_sub(1));
        }
        let span = self.times[next] - self.times[next - 1];
        let (from, to, t) = (value(next - 1), value(next), (time - self.times[next - 1]) / span);
        if is_spline {
            let tangents = entry(3 * next - 1) * (1.0 - t) - entry(3 * next) * t;
            from.lerp(&to, t * t * (3.0 - 2.0 * t)) + tangents * (span * t * (1.0 - t))
        } else if self.components == 4 {
            let turn = quaternion(&from).try_slerp(&quaternion(&to), t, 1e-9);
            turn.map_or(from, |turn| DVector::from_column_slice(turn.coords.as_slice()))
        } else {
            from.lerp(&to, t)
        }
    }
}
