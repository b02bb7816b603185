//! The part of a glTF 2.0 document that describes cameras and their animation, and its container, which is JSON text or
//! a binary `.glb` file.
//!
//! The types and fields have the names of the glTF specification. A `usize` that names another item is an index into
//! that item's array in the [`Document`]. An error is a clause about the file, to follow "cannot read FILE:".

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::constants::{CHUNK_TYPES, MAGIC};

pub const BROKEN_REFERENCE: &str = "its animation refers to something that it does not have";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub asset: Asset,
    pub nodes: Vec<Node>,
    pub cameras: Vec<Camera>,
    pub animations: Vec<Animation>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Buffer>,
    extensions_required: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asset {
    /// The program that wrote the file.
    pub generator: String,
    version: Option<String>,
}

/// The names of the extensions that an item has.
type Extensions = BTreeMap<String, IgnoredAny>;

/// A node of the scene graph. Its transform is either `matrix` (column-major), or the other three.
#[derive(Deserialize)]
pub struct Node {
    pub name: Option<String>,
    pub camera: Option<usize>,
    #[serde(default)]
    pub children: Vec<usize>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    /// A unit quaternion, as x, y, z, w.
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
}

#[derive(Deserialize)]
pub struct Camera {
    pub name: Option<String>,
    #[serde(default, rename = "type")]
    pub kind: String,
    pub perspective: Option<Perspective>,
    #[serde(default)]
    extensions: Extensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Perspective {
    /// The vertical field of view, in radians.
    pub yfov: f64,
    pub aspect_ratio: Option<f64>,
}

/// An animation, or *clip*.
#[derive(Deserialize)]
pub struct Animation {
    pub name: Option<String>,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

/// The property that a channel animates: the `path` of a `node`, or else a JSON pointer in `extensions`.
#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: String,
    #[serde(default)]
    extensions: TargetExtensions,
}

#[derive(Default, Deserialize)]
struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    animation_pointer: Option<AnimationPointer>,
}

#[derive(Deserialize)]
struct AnimationPointer {
    pointer: String,
}

#[derive(Deserialize)]
pub struct Sampler {
    /// The accessor of the key times, in seconds.
    pub input: usize,
    /// The accessor of the values at those times.
    pub output: usize,
    #[serde(default)]
    pub interpolation: Interpolation,
    #[serde(default)]
    extensions: Extensions,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Interpolation {
    #[default]
    Linear,
    Step,
    CubicSpline,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    /// `None` stands for zeros.
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: u32,
    /// Whether integers stand for fractions of their type's greatest value.
    #[serde(default)]
    pub normalized: bool,
    pub count: usize,
    /// The type of an element, such as `"VEC3"`.
    #[serde(rename = "type")]
    pub kind: String,
    pub sparse: Option<Sparse>,
    #[serde(default)]
    extensions: Extensions,
}

/// The elements that replace some of an accessor's.
#[derive(Deserialize)]
pub struct Sparse {
    pub count: usize,
    pub indices: SparseIndices,
    pub values: Location,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseIndices {
    #[serde(flatten)]
    pub location: Location,
    pub component_type: u32,
}

/// The place at which an array starts.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub buffer_view: usize,
    #[serde(default)]
    pub byte_offset: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: Option<usize>,
    /// The bytes from one element to the next. `None` if they are tightly packed.
    pub byte_stride: Option<usize>,
    #[serde(default)]
    extensions: Extensions,
}

#[derive(Deserialize)]
pub struct Buffer {
    /// A `data:` URI or a relative file name. `None` stands for the binary chunk of a `.glb` file.
    pub uri: Option<String>,
    #[serde(default)]
    extensions: Extensions,
}

impl Animation {
    /// The channels that animate one of the properties at these JSON pointers, each as its pointer and its sampler.
    /// The sampler is `None` if the animation does not have it.
    pub fn channels_of<'a>(
        &self,
        pointers: &'a [String],
    ) -> impl Iterator<Item = (&'a str, Option<&Sampler>)> {
        self.channels.iter().filter_map(move |Channel { sampler, target }| {
            let pointer = match &target.extensions.animation_pointer {
                Some(extension) => extension.pointer.clone(),
                None => format!("/nodes/{}/{}", target.node?, target.path),
            };
            let pointer = pointers.iter().find(|known| **known == pointer)?;
            Some((pointer.as_str(), self.samplers.get(*sampler)))
        })
    }
}

impl Document {
    /// Parses a `.gltf` or `.glb` file, which is told by its first bytes. Also returns any buffer within a `.glb` file.
    pub fn parse(bytes: &[u8]) -> Result<(Self, &[u8]), String> {
        let other_version = |version: &dyn std::fmt::Display| {
            format!("it is glTF of version {version}; export it as glTF 2.0")
        };
        let (mut text, mut binary_chunk) = (bytes, &[][..]);
        if let Some(rest) = bytes.strip_prefix(MAGIC) {
            // The version and the length, then the JSON chunk, then any binary chunk.
            let (version, rest) = rest.split_first_chunk().ok_or("it is cut short")?;
            match u32::from_le_bytes(*version) {
                2 => {}
                version => return Err(other_version(&version)),
            }
            let chunks = rest.get(4..).and_then(|body| split_chunk(body, CHUNK_TYPES[0]));
            let (json, rest) = chunks.ok_or("it is cut short")?;
            (text, binary_chunk) = (json, split_chunk(rest, CHUNK_TYPES[1]).unwrap_or_default().0);
        }
        // Some writers pad the JSON chunk with zeros, and not with spaces.
        let text = encoding_rs::UTF_8.decode(text).0;
        let document: Self =
            serde_json::from_str(text.trim_end_matches('\0')).map_err(|error| {
                match error.is_eof() {
                    true => "it is cut short".into(),
                    false => format!("it is not glTF 2.0: {error}"),
                }
            })?;
        match &document.asset.version {
            Some(version) if version.split('.').next() != Some("2") => Err(other_version(version)),
            _ => Ok((document, binary_chunk)),
        }
    }

    /// Refuses a camera that cannot be read without an extension, or whose animation cannot. `pointers` are the
    /// properties that move it. Other required extensions, such as those that compress meshes, do not matter here.
    pub fn check_extensions(&self, camera: usize, pointers: &[String]) -> Result<(), String> {
        let mut used = vec![&self.cameras[camera].extensions];
        let channels = self.animations.iter().flat_map(|clip| clip.channels_of(pointers));
        for sampler in channels.filter_map(|(_, sampler)| sampler) {
            used.push(&sampler.extensions);
            for accessor in
                [sampler.input, sampler.output].iter().flat_map(|&at| self.accessors.get(at))
            {
                let view = accessor.buffer_view.and_then(|at| self.buffer_views.get(at));
                let buffer = view.and_then(|view| self.buffers.get(view.buffer));
                used.push(&accessor.extensions);
                used.extend(view.map(|view| &view.extensions));
                used.extend(buffer.map(|buffer| &buffer.extensions));
            }
        }
        let mut names = used.into_iter().flat_map(BTreeMap::keys);
        match names.find(|name| self.extensions_required.contains(name)) {
            None => Ok(()),
            Some(name) if name.contains("meshopt") => Err(format!(
                "its animation is compressed by {name}, which is not supported. Export it without \
                 compression, or unpack it with `gltfpack -noq -kn -i IN.glb -o OUT.glb`"
            )),
            Some(name) => Err(format!(
                "its camera needs the extension {name}, which is not supported; export it without that"
            )),
        }
    }
}

/// Splits off the GLB chunk at the start of `bytes`, if it is whole and of the type `kind`. Returns its data and what
/// follows it.
fn split_chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.strip_prefix(kind)?.split_at_checked(u32::from_le_bytes(*length) as usize)
}
