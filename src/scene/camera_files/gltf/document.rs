//! The part of a glTF 2.0 document that describes cameras and their animation, and access to its binary buffers.
//!
//! The types and fields have the names of the glTF specification. A `usize` that names another item is an index into
//! that item's array in the [`Document`]. An error is a clause about the file, to follow "cannot read FILE:".

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::constants::{CHUNK_TYPES, FLOAT_COMPONENT_TYPE, MAGIC};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub nodes: Vec<Node>,
    pub cameras: Vec<Camera>,
    pub animations: Vec<Animation>,
    accessors: Vec<Accessor>,
    buffer_views: Vec<BufferView>,
    buffers: Vec<Buffer>,
}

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
    /// `None` for an orthographic camera.
    pub perspective: Option<Perspective>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Perspective {
    /// The vertical field of view, in radians.
    pub yfov: f64,
    pub aspect_ratio: Option<f64>,
}

#[derive(Deserialize)]
pub struct Animation {
    pub channels: Vec<Channel>,
    pub samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: usize,
    pub target: Target,
}

/// The property that a channel animates: the `path` of a `node`, or else a JSON pointer in `extensions`.
#[derive(Deserialize)]
pub struct Target {
    pub node: Option<usize>,
    pub path: String,
    #[serde(default)]
    pub extensions: serde_json::Value,
}

#[derive(Deserialize)]
pub struct Sampler {
    /// The accessor of the key times, in seconds.
    pub input: usize,
    /// The accessor of the values at those times.
    pub output: usize,
    #[serde(default)]
    pub interpolation: Interpolation,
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
struct Accessor {
    buffer_view: Option<usize>,
    #[serde(default)]
    byte_offset: usize,
    component_type: u32,
    count: usize,
    sparse: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BufferView {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
}

#[derive(Deserialize)]
struct Buffer {
    /// A `data:` URI or a relative file name. `None` stands for the binary chunk of a `.glb` file.
    uri: Option<String>,
}

/// Reads a sidecar file, such as a `.bin` buffer, given the name that the document has for it.
pub type SidecarReader<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

/// A document's buffers, each of which is loaded when it is first needed.
pub struct Buffers<'a> {
    /// The buffer within a `.glb` file. It is empty for a `.gltf` file.
    binary_chunk: &'a [u8],
    read_sidecar: SidecarReader<'a>,
    /// The bytes of each buffer that has a URI, once they are loaded.
    loaded: Vec<Option<Vec<u8>>>,
}

pub const BROKEN_ANIMATION: &str =
    "its animation is cut short, or refers to something that it does not have";

/// Parses a `.gltf` or `.glb` file, which is told by its first bytes.
pub fn parse<'a>(
    bytes: &'a [u8],
    read_sidecar: SidecarReader<'a>,
) -> Result<(Document, Buffers<'a>), String> {
    let (mut text, mut binary_chunk) = (bytes, &[][..]);
    if bytes.starts_with(MAGIC) {
        // A 12-byte header, then the JSON chunk, then any binary chunk.
        let rest;
        (text, rest) = bytes
            .get(12..)
            .and_then(|body| split_chunk(body, CHUNK_TYPES[0]))
            .ok_or("it is cut short")?;
        (binary_chunk, _) = split_chunk(rest, CHUNK_TYPES[1]).unwrap_or_default();
    }
    let document: Document = serde_json::from_str(&encoding_rs::UTF_8.decode(text).0)
        .map_err(|error| format!("it is not glTF 2.0: {error}"))?;
    let loaded = vec![None; document.buffers.len()];
    Ok((document, Buffers { binary_chunk, read_sidecar, loaded }))
}

/// Splits off the GLB chunk at the start of `bytes`, if it is whole and of the type `kind`. Returns its data and what
/// follows it.
fn split_chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.strip_prefix(kind)?.split_at_checked(u32::from_le_bytes(*length) as usize)
}

impl Buffers<'_> {
    /// Reads all the floats of an accessor, whose elements each have `components` of them and are tightly packed.
    pub fn read_accessor(
        &mut self,
        document: &Document,
        accessor: usize,
        components: usize,
    ) -> Result<Vec<f64>, String> {
        let accessor = document.accessors.get(accessor).ok_or(BROKEN_ANIMATION)?;
        if accessor.component_type != FLOAT_COMPONENT_TYPE || accessor.sparse.is_some() {
            return Err("its animation is compressed; export it with plain floats".into());
        }
        let view = accessor
            .buffer_view
            .and_then(|view| document.buffer_views.get(view))
            .ok_or(BROKEN_ANIMATION)?;
        let from_offset = self
            .bytes(document, view.buffer)?
            .get(view.byte_offset.saturating_add(accessor.byte_offset)..);
        let bytes = from_offset
            .and_then(|from_offset| {
                from_offset.get(..accessor.count.saturating_mul(4 * components))
            })
            .ok_or(BROKEN_ANIMATION)?;
        Ok(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect())
    }

    /// The bytes of a buffer, which this loads if need be.
    fn bytes(&mut self, document: &Document, buffer: usize) -> Result<&[u8], String> {
        let Some(uri) = &document.buffers.get(buffer).ok_or(BROKEN_ANIMATION)?.uri else {
            return Ok(self.binary_chunk);
        };
        if self.loaded[buffer].is_none() {
            self.loaded[buffer] =
                Some(match uri.strip_prefix("data:").and_then(|data| data.split_once(',')) {
                    Some((_, data)) => {
                        BASE64_STANDARD.decode(data).map_err(|_| BROKEN_ANIMATION)?
                    }
                    None => (self.read_sidecar)(&percent_decode_str(uri).decode_utf8_lossy())?,
                });
        }
        Ok(self.loaded[buffer].as_deref().unwrap_or_default())
    }
}
