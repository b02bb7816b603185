//! Encodes numpy arrays as the bytes of files, for `kerr_render/_files.py`.
//!
//! The renderer then reads an array as it does any file, and a scene that has one can be saved. Every array must be
//! C-contiguous. `scene_error` makes Python's `SceneError` of any message.

use std::io::{Cursor, Write};

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
use hdf5_pure::{DatasetBuilder, FileBuilder, GroupBuilder};
use numpy::{PyReadonlyArray2, PyReadonlyArray3, PyReadonlyArray4, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::errors::{Result, scene_error};

/// The scalar datasets of one HDF5 group.
type NamedNumbers = Vec<(String, f64)>;

/// An uncompressed EXR from `planes`, shaped (channels, height, width). Each letter of `names` names one channel.
#[pyfunction]
pub fn encode_texture(py: Python, names: &str, planes: PyReadonlyArray3<f32>) -> Result<Vec<u8>> {
    let (size, values) =
        ((planes.shape()[2], planes.shape()[1]), planes.as_slice().map_err(scene_error)?);
    py.detach(|| {
        let channel = |(name, plane): (char, &[f32])| {
            AnyChannel::new(&*name.to_string(), FlatSamples::F32(plane.into()))
        };
        let channels = AnyChannels::sort(
            names.chars().zip(values.chunks(size.0 * size.1)).map(channel).collect(),
        );
        let mut bytes = Cursor::new(Vec::new());
        let image = Image::from_encoded_channels(size, Encoding::UNCOMPRESSED, channels);
        image.write().non_parallel().to_buffered(&mut bytes).map_err(scene_error)?;
        Ok(bytes.into_inner())
    })
}

/// A CSV file: the `header`, which must end in a newline, and then the `rows`. A NaN becomes an empty cell.
#[pyfunction]
pub fn encode_catalog(py: Python, header: &str, rows: PyReadonlyArray2<f64>) -> Result<Vec<u8>> {
    let (width, values) = (rows.shape()[1], rows.as_slice().map_err(scene_error)?);
    py.detach(|| {
        let mut bytes = Vec::from(header);
        for (index, number) in values.iter().enumerate() {
            if !number.is_nan() {
                write!(bytes, "{number}")?;
            }
            bytes.push(if (index + 1) % width == 0 { b'\n' } else { b',' });
        }
        Ok(bytes)
    })
}

/// A GRMHD simulation's snapshot (a *dump*) in the Illinois HDF5 format. `primitives` has the shape (n1, n2, n3, 8):
/// each cell's density, internal energy, velocity and magnetic field.
///
/// `parameters` are the scalars of three groups: `/header`, `/header/geom`, and the group within that which is named
/// for the `metric`: "MKS" for modified Kerr–Schild coordinates, or "FMKS" for their "funky" variant.
#[pyfunction]
pub fn encode_dump(
    py: Python,
    primitives: PyReadonlyArray4<f32>,
    time: f64,
    metric: &str,
    parameters: [NamedNumbers; 3],
) -> Result<Vec<u8>> {
    let shape = Vec::from_iter(primitives.shape().iter().map(|&length| length as u64));
    let primitives = primitives.as_slice().map_err(scene_error)?;
    py.detach(|| {
        let put_scalar =
            |dataset: &mut DatasetBuilder, number: f64| _ = dataset.with_f64_data(&[number]);
        let with_scalars = |mut group: GroupBuilder, numbers: &NamedNumbers| {
            numbers
                .iter()
                .for_each(|(name, number)| put_scalar(group.create_dataset(name), *number));
            group
        };
        let mut file = FileBuilder::new();
        file.create_dataset("prims").with_f32_data(primitives).with_shape(&shape);
        put_scalar(file.create_dataset("t"), time);
        let mut header = with_scalars(file.create_group("header"), &parameters[0]);
        header.create_dataset("metric").with_ascii_strings(&[metric]).map_err(scene_error)?;
        let mut geometry = with_scalars(header.create_group("geom"), &parameters[1]);
        let metric_group =
            with_scalars(geometry.create_group(&metric.to_lowercase()), &parameters[2]);
        geometry.add_group(metric_group.finish());
        header.add_group(geometry.finish());
        file.add_group(header.finish());
        file.finish().map_err(scene_error)
    })
}
