//! Reads the numbers of a glTF 2.0 document's *accessors*, which are typed arrays within its binary buffers.
//!
//! The types and fields have the names of the glTF specification. A `usize` that names another item is an index into
//! that item's array in the [`Document`]. An error is a clause about the file, to follow "cannot read FILE:".

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::percent_decode_str;

use super::constants::FLOAT_COMPONENT_TYPE;
use super::document::{Accessor, BROKEN_REFERENCE, Document, Location};
use crate::scene::settings::MAX_FRAMES;

/// Reads a sidecar file, such as a `.bin` buffer, given the name that the document has for it.
pub type SidecarReader<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

/// A document's buffers, each of which is loaded when it is first needed.
pub struct Buffers<'a> {
    document: &'a Document,
    /// The buffer within a `.glb` file. It is empty for a `.gltf` file.
    binary_chunk: &'a [u8],
    read_sidecar: SidecarReader<'a>,
    /// The bytes of each buffer that has a URI, once they are loaded.
    loaded: Vec<Option<Vec<u8>>>,
}

/// The encoding of the numbers of one `componentType`.
struct Component {
    bytes: usize,
    decode: fn(&[u8]) -> f64,
    /// The integer that stands for 1 in a `normalized` accessor. `None` for a float.
    unit: Option<f64>,
}

impl Component {
    fn of(component_type: u32) -> Result<Self, String> {
        let (bytes, decode, unit): (_, fn(&[u8]) -> f64, _) = match component_type {
            5120 => (1, |b| b[0].cast_signed().into(), Some(127.0)),
            5121 => (1, |b| b[0].into(), Some(255.0)),
            5122 => (2, |b| i16::from_le_bytes([b[0], b[1]]).into(), Some(32767.0)),
            5123 => (2, |b| u16::from_le_bytes([b[0], b[1]]).into(), Some(65535.0)),
            5125 => {
                (4, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), Some(u32::MAX.into()))
            }
            FLOAT_COMPONENT_TYPE => {
                (4, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), None)
            }
            other => return Err(format!("its animation has the unknown componentType {other}")),
        };
        Ok(Self { bytes, decode, unit })
    }
}

impl<'a> Buffers<'a> {
    pub fn new(
        document: &'a Document,
        binary_chunk: &'a [u8],
        read_sidecar: SidecarReader<'a>,
    ) -> Self {
        Self { document, binary_chunk, read_sidecar, loaded: vec![None; document.buffers.len()] }
    }

    /// Reads all the numbers of an accessor, whose elements must each have `components` of them.
    pub fn read_accessor(&mut self, index: usize, components: usize) -> Result<Vec<f64>, String> {
        let accessor = self.document.accessors.get(index).ok_or(BROKEN_REFERENCE)?;
        let &Accessor { buffer_view, byte_offset, count, .. } = accessor;
        let kind = if components == 1 { "SCALAR".into() } else { format!("VEC{components}") };
        if accessor.kind != kind {
            return Err(format!(
                "its accessor {index} is a {}, and must be a {kind}",
                accessor.kind
            ));
        }
        let component = Component::of(accessor.component_type)?;
        let mut numbers = match buffer_view {
            Some(buffer_view) => {
                self.read(Location { buffer_view, byte_offset }, &component, count, components)?
            }
            // A spline has three elements for each key.
            None if count as f64 > 3.0 * MAX_FRAMES => {
                return Err(format!("its animation has over {MAX_FRAMES} keys"));
            }
            None => vec![0.0; count * components],
        };
        if let Some(sparse) = &accessor.sparse {
            let index_type = Component::of(sparse.indices.component_type)?;
            let indices = self.read(sparse.indices.location, &index_type, sparse.count, 1)?;
            let values = self.read(sparse.values, &component, sparse.count, components)?;
            for (index, value) in indices.into_iter().zip(values.chunks(components)) {
                let element = numbers.chunks_mut(components).nth(index as usize);
                element.ok_or(BROKEN_REFERENCE)?.copy_from_slice(value);
            }
        }
        if let Some(unit) = component.unit.filter(|_| accessor.normalized) {
            numbers.iter_mut().for_each(|number| *number = (*number / unit).max(-1.0));
        }
        Ok(numbers)
    }

    /// Reads `count` elements from a buffer view, each of which has `components` numbers.
    fn read(
        &mut self,
        location: Location,
        component: &Component,
        count: usize,
        components: usize,
    ) -> Result<Vec<f64>, String> {
        let view = self.document.buffer_views.get(location.buffer_view).ok_or(BROKEN_REFERENCE)?;
        let size = component.bytes * components;
        let stride = view.byte_stride.unwrap_or(0).max(size);
        let buffer = self.bytes(view.buffer)?;
        let in_view = buffer.get(view.byte_offset..).unwrap_or_default();
        let in_view = &in_view[..in_view.len().min(view.byte_length.unwrap_or(usize::MAX))];
        let length = count.saturating_mul(stride).saturating_sub(stride - size);
        let bytes = in_view
            .get(location.byte_offset..location.byte_offset.saturating_add(length))
            .ok_or("its animation's data is cut short")?;
        let numbers =
            bytes.chunks(stride).flat_map(|element| element[..size].chunks(component.bytes));
        Ok(numbers.map(component.decode).collect())
    }

    /// The bytes of a buffer, which this loads if need be.
    fn bytes(&mut self, buffer: usize) -> Result<&[u8], String> {
        let Some(uri) = &self.document.buffers.get(buffer).ok_or(BROKEN_REFERENCE)?.uri else {
            // Only the first buffer can be the binary chunk.
            return match buffer {
                0 => Ok(self.binary_chunk),
                _ => Err(format!("its buffer {buffer} has no data, since it has no `uri`")),
            };
        };
        if self.loaded[buffer].is_none() {
            self.loaded[buffer] =
                Some(match uri.strip_prefix("data:").and_then(|data| data.split_once(',')) {
                    Some((_, data)) => BASE64_STANDARD_NO_PAD
                        .decode(data.trim_end_matches('='))
                        .map_err(|error| format!("its buffer {buffer} is not base64: {error}"))?,
                    None => (self.read_sidecar)(&percent_decode_str(uri).decode_utf8_lossy())?,
                });
        }
        Ok(self.loaded[buffer].as_deref().unwrap_or_default())
    }
}
