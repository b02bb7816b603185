//! Arrays as the bytes of files. So the library reads them as it does any other, and a scene that has them can be saved.

use std::io::{Cursor, Write};

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
use hdf5_pure::{DatasetBuilder, FileBuilder, GroupBuilder};
use numpy::{PyReadonlyArray2, PyReadonlyArray3, PyReadonlyArray4, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::errors::{Result, refusal};

type Numbers = Vec<(String, f64)>;

/// An EXR with a channel for each letter of `names`, from a plane for each.
#[pyfunction]
pub fn texture_file(py: Python, names: &str, planes: PyReadonlyArray3<f32>) -> Result<Vec<u8>> {
    let (size, numbers) =
        ((planes.shape()[2], planes.shape()[1]), planes.as_slice().map_err(refusal)?);
    py.detach(|| {
        let channel = |(name, plane): (char, &[f32])| {
            AnyChannel::new(&*name.to_string(), FlatSamples::F32(plane.into()))
        };
        let channels = AnyChannels::sort(
            names.chars().zip(numbers.chunks(size.0 * size.1)).map(channel).collect(),
        );
        let mut bytes = Cursor::new(Vec::new());
        let image = Image::from_encoded_channels(size, Encoding::UNCOMPRESSED, channels);
        image.write().non_parallel().to_buffered(&mut bytes).map_err(refusal)?;
        Ok(bytes.into_inner())
    })
}

/// A CSV file with this first line. A NaN is an empty cell.
#[pyfunction]
pub fn catalog_file(py: Python, header: &str, rows: PyReadonlyArray2<f64>) -> Result<Vec<u8>> {
    let (width, numbers) = (rows.shape()[1], rows.as_slice().map_err(refusal)?);
    py.detach(|| {
        let mut bytes = Vec::from(header);
        for (index, number) in numbers.iter().enumerate() {
            if !number.is_nan() {
                write!(bytes, "{number}")?;
            }
            bytes.push(if (index + 1) % width == 0 { b'\n' } else { b',' });
        }
        Ok(bytes)
    })
}

/// A dump in the Illinois format, given the numbers of /header, of /header/geom and of the `metric`'s group within that.
#[pyfunction]
pub fn dump_file(
    py: Python,
    primitives: PyReadonlyArray4<f32>,
    time: f64,
    metric: &str,
    numbers: [Numbers; 3],
) -> Result<Vec<u8>> {
    let shape = Vec::from_iter(primitives.shape().iter().map(|&length| length as u64));
    let primitives = primitives.as_slice().map_err(refusal)?;
    py.detach(|| {
        let put = |dataset: &mut DatasetBuilder, number: f64| _ = dataset.with_f64_data(&[number]);
        let filled = |mut group: GroupBuilder, numbers: &Numbers| {
            numbers.iter().for_each(|(name, number)| put(group.create_dataset(name), *number));
            group
        };
        let mut file = FileBuilder::new();
        file.create_dataset("prims").with_f32_data(primitives).with_shape(&shape);
        put(file.create_dataset("t"), time);
        let mut header = filled(file.create_group("header"), &numbers[0]);
        header.create_dataset("metric").with_ascii_strings(&[metric]).map_err(refusal)?;
        let mut geometry = filled(header.create_group("geom"), &numbers[1]);
        let own = filled(geometry.create_group(&metric.to_lowercase()), &numbers[2]);
        geometry.add_group(own.finish());
        header.add_group(geometry.finish());
        file.add_group(header.finish());
        file.finish().map_err(refusal)
    })
}
