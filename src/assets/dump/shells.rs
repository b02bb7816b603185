//! Reads a dump's array of cells one *shell* at a time: the cells of one radius, which is one index of its first axis.
//!
//! HDF5 may store the array in *chunks*, boxes that are each compressed on their own and may span many shells. Here each
//! chunk is read and decoded once, on all threads, and is kept while its shells are in use. `hdf5-pure` would decode it
//! again for each shell, and copy its numbers one by one. An array without chunks is taken as one chunk for each shell.

use std::num::NonZeroU32;

use hdf5_pure::{
    Dataset, Datatype, DatatypeByteOrder, Filter, FilterId, FloatingPointType, FormatError, Layout,
    Source,
};
use hdf5_pure_filter::__private::{ChunkContext, FilterStep, decompress_chunk};
use rayon::prelude::*;

use super::hdf5::{Hdf5File, SharedBytes, damaged, explain};
use crate::matter::PRIMITIVE_COUNT;

/// The most variables that a cell may have. Simulations have a dozen or two.
const MAX_VARIABLES: u64 = 256;
/// HDF5's own limit on the bytes in a chunk.
const MAX_CHUNK_BYTES: f64 = u32::MAX as f64;
/// The filters that `hdf5-pure` decodes.
const KNOWN_FILTERS: [FilterId; 5] = [
    FilterId::Deflate,
    FilterId::Shuffle,
    FilterId::Fletcher32,
    FilterId::ScaleOffset,
    FilterId::Lzf,
];

/// The dataset `/prims`, whose axes are r, θ, φ and the variable.
pub struct CellArray {
    dataset: Dataset,
    bytes: SharedBytes,
    shape: [usize; 4],
    layout: Layout,
    filters: Vec<Step>,
}

/// One filter of the array's compression, in the form that the decoder takes.
struct Step(Filter);

impl FilterStep for Step {
    fn id(&self) -> u16 {
        self.0.id().get()
    }

    fn flags(&self) -> u16 {
        self.0.flags()
    }

    fn client_data(&self) -> &[u32] {
        self.0.client_data()
    }
}

/// A type of number in the file: its size in bytes, and the conversion of an array of it.
type NumberFormat = (NonZeroU32, fn(&[u8]) -> Vec<f32>);

/// Where a chunk is in the array and in the file.
struct StoredChunk {
    /// The index of its first number along each axis.
    origin: Vec<u64>,
    address: u64,
    length: u64,
    /// A bit for each filter that was not applied to this chunk.
    skipped_filters: u32,
}

/// The index of a chunk's first number along each axis, and its numbers.
type DecodedChunk = ([usize; 4], Vec<f32>);

/// Reads a [`CellArray`]'s shells, which is fastest in order.
pub struct Shells<'a> {
    array: &'a CellArray,
    /// The variables to read, by their indices along the last axis.
    columns: &'a [usize],
    chunk_shape: [usize; 4],
    /// The numbers' format and the chunks, by first shell. It is `None` for a rare kind of storage, such as integers or
    /// chunks that were never written, which is left to `hdf5-pure`.
    stored: Option<(NumberFormat, Vec<StoredChunk>)>,
    /// The chunks of the shell that was last read.
    decoded: Vec<DecodedChunk>,
}

impl CellArray {
    /// Checks that the dataset has a grid's `counts` of cells, and is stored in a way that can be read.
    pub fn new(file: &Hdf5File, dataset: Dataset, counts: [usize; 3]) -> Result<Self, String> {
        let shape = dataset.shape().map_err(explain)?;
        let variables = match shape[..] {
            [n1, n2, n3, variables]
                if [n1, n2, n3] == counts.map(|count| count as u64)
                    && (PRIMITIVE_COUNT as u64..=MAX_VARIABLES).contains(&variables) =>
            {
                variables as usize
            }
            _ => {
                return Err(format!(
                    "its /prims has the shape {shape:?}, and must have {counts:?} cells of 8 to {MAX_VARIABLES} numbers"
                ));
            }
        };
        let (layout, filters) =
            (dataset.layout().map_err(explain)?, dataset.filter_pipeline().map_err(explain)?);
        if let Some(filter) = filters.iter().find(|filter| !KNOWN_FILTERS.contains(&filter.id())) {
            return Err(explain(FormatError::UnsupportedFilter(filter.id().get())));
        }
        // Reading the last number finds any other obstacle before long work, but would cost a whole chunk.
        if !matches!(layout, Layout::Chunked { .. }) {
            let last = Vec::from_iter(shape.iter().map(|length| length - 1));
            dataset.read_f32_region(&last, &[1; 4]).map_err(explain)?;
        }
        Ok(Self {
            dataset,
            bytes: file.bytes.clone(),
            shape: [counts[0], counts[1], counts[2], variables],
            layout,
            filters: filters.into_iter().map(Step).collect(),
        })
    }

    /// The number of variables in each cell.
    pub fn variable_count(&self) -> usize {
        self.shape[3]
    }

    /// Starts to read the variables with these indices.
    pub fn shells<'a>(&'a self, columns: &'a [usize]) -> Result<Shells<'a>, String> {
        let [_, rings, azimuths, variables] = self.shape;
        let one_shell = [1, rings, azimuths, variables];
        let mut shells =
            Shells { array: self, columns, chunk_shape: one_shell, stored: None, decoded: vec![] };
        let Some(format @ (size, _)) = number_format(&self.dataset.datatype().map_err(explain)?)
        else {
            return Ok(shells);
        };
        match &self.layout {
            &Layout::Contiguous { address: Some(start), .. } => {
                let length = u64::from(size.get()) * (rings * azimuths * variables) as u64;
                let chunk = |shell: u64| StoredChunk {
                    origin: vec![shell, 0, 0, 0],
                    address: start + shell * length,
                    length,
                    skipped_filters: 0,
                };
                shells.stored = Some((format, (0..self.shape[0] as u64).map(chunk).collect()));
            }
            Layout::Chunked { chunk_shape, .. } => {
                let bytes = chunk_shape.iter().fold(size.get().into(), |all, &n| all * n as f64);
                if chunk_shape.len() != 4 || !(1.0..=MAX_CHUNK_BYTES).contains(&bytes) {
                    return Err(damaged(format!("its chunks have the shape {chunk_shape:?}")));
                }
                let (shape, chunks) = (four(chunk_shape), self.stored_chunks()?);
                let counts = self.shape.iter().zip(shape).map(|(all, one)| all.div_ceil(one));
                if chunks.len() == counts.product::<usize>() {
                    (shells.chunk_shape, shells.stored) = (shape, Some((format, chunks)));
                }
            }
            _ => {}
        }
        Ok(shells)
    }

    /// The chunks of a chunked array, in order of their first shells.
    fn stored_chunks(&self) -> Result<Vec<StoredChunk>, String> {
        let chunks = self.dataset.chunks().map_err(explain)?;
        let mut chunks = Vec::from_iter(chunks.into_iter().map(|chunk| StoredChunk {
            skipped_filters: match chunk.filters().bypasses_pipeline() {
                true => u32::MAX,
                false => chunk.filter_mask().raw_bits(),
            },
            address: chunk.address,
            length: chunk.storage_size,
            origin: chunk.offset,
        }));
        chunks.sort_by_key(|chunk| chunk.origin[0]);
        Ok(chunks)
    }
}

impl Shells<'_> {
    /// Returns a shell's cells by ring of θ and then by azimuth, each as the numbers of the chosen columns.
    pub fn read(&mut self, shell: usize) -> Result<Vec<f32>, String> {
        let [_, rings, azimuths, _] = self.array.shape;
        let [depth, chunk_rings, chunk_azimuths, chunk_variables] = self.chunk_shape;
        let first_shell = shell - shell % depth;
        if self.decoded.first().is_none_or(|(origin, _)| origin[0] != first_shell) {
            self.decoded.clear();
            self.decoded = self.decode_chunks(first_shell)?;
        }
        let width = self.columns.len();
        let mut cells = vec![0.0; rings * azimuths * width];
        for &([_, first_ring, first_azimuth, first_variable], ref numbers) in &self.decoded {
            let layer = numbers.chunks(numbers.len() / depth).nth(shell - first_shell);
            let sources = layer.unwrap_or_default().chunks(chunk_azimuths * chunk_variables);
            // A chunk may reach past the array's edge, where its numbers find no partner.
            let targets = cells.chunks_mut(azimuths * width).skip(first_ring).take(chunk_rings);
            for (target, source) in targets.zip(sources) {
                for (place, column) in self.columns.iter().enumerate() {
                    let offset = column.wrapping_sub(first_variable);
                    if offset < chunk_variables {
                        let target = target[first_azimuth * width..].chunks_exact_mut(width);
                        for (to, from) in target.zip(source.chunks_exact(chunk_variables)) {
                            to[place] = from[offset];
                        }
                    }
                }
            }
        }
        Ok(cells)
    }

    /// Reads and decodes the chunks that begin at a shell, but for those that have none of the chosen columns.
    fn decode_chunks(&self, first_shell: usize) -> Result<Vec<DecodedChunk>, String> {
        let CellArray { dataset, bytes, filters, .. } = self.array;
        let (first, shape) = (first_shell as u64, self.chunk_shape.map(|length| length as u64));
        let Some(((element_size, convert), chunks)) = &self.stored else {
            let numbers = dataset.read_f32_region(&[first, 0, 0, 0], &shape).map_err(explain)?;
            return Ok(vec![([first_shell, 0, 0, 0], numbers)]);
        };
        let [start, end] =
            [first, first + 1].map(|shell| chunks.partition_point(|chunk| chunk.origin[0] < shell));
        let is_needed = |chunk: &&StoredChunk| {
            let variables = chunk.origin[3]..chunk.origin[3] + shape[3];
            self.columns.iter().any(|&column| variables.contains(&(column as u64)))
        };
        let decode = |chunk: &StoredChunk| {
            let stored =
                bytes.read_exact_at(chunk.address, chunk.length as usize).map_err(explain)?;
            let context = ChunkContext {
                chunk_dims: &shape,
                element_size: *element_size,
                element_type: None,
                scale_offset_type: None,
            };
            let plain = decompress_chunk(&stored, filters, context, chunk.skipped_filters);
            Ok((four(&chunk.origin), convert(&plain.map_err(damaged)?)))
        };
        chunks[start..end].par_iter().filter(is_needed).map(decode).collect()
    }
}

fn four(indices: &[u64]) -> [usize; 4] {
    std::array::from_fn(|axis| indices[axis] as usize)
}

/// The format of IEEE floats of 32 or 64 bits, in either byte order. Any other type gives `None`.
fn number_format(datatype: &Datatype) -> Option<NumberFormat> {
    fn each<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f32) -> Vec<f32> {
        bytes.as_chunks().0.iter().map(|&bytes| number(bytes)).collect()
    }
    let &Datatype::FloatingPoint(float) = datatype else { return None };
    let is =
        |ieee: FloatingPointType| (ieee.size(), ieee.layout()) == (float.size(), float.layout());
    let order = float.byte_order();
    let is_single = is(FloatingPointType::ieee754_binary32(order));
    if !is_single && !is(FloatingPointType::ieee754_binary64(order)) {
        return None;
    }
    let convert: fn(&[u8]) -> Vec<f32> = match (is_single, order) {
        (true, DatatypeByteOrder::LittleEndian) => |bytes| each(bytes, f32::from_le_bytes),
        (true, DatatypeByteOrder::BigEndian) => |bytes| each(bytes, f32::from_be_bytes),
        (false, DatatypeByteOrder::LittleEndian) => {
            |bytes| each(bytes, |number| f64::from_le_bytes(number) as f32)
        }
        (false, DatatypeByteOrder::BigEndian) => {
            |bytes| each(bytes, |number| f64::from_be_bytes(number) as f32)
        }
        _ => return None,
    };
    Some((float.size(), convert))
}
