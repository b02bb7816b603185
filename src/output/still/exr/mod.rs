//! Maps a picture, its layers (AOVs) or an ST-map to named OpenEXR channels. [`file`](mod@file) encodes those.
//!
//! Channels of light are converted to the scene's output color space, and may be half floats. Channels of data (where
//! rays ended, motion vectors and ST-maps) are always 32-bit, and are never converted. An *ST-map* gives each pixel the
//! texture coordinates of the sky that it sees. A *pass* is the light from one source, such as the disk, and `picks` is
//! the set of layers that the user asked for. A picture is a crop (`region`) of the camera's whole image (`frame`).

mod file;
mod zip;

use std::io::{self, Seek, Write};

use crate::color::{ACESCG_FROM_RGB, Linear};
use crate::kernel::math::transform;
use crate::raster::{OutOfMemory, Raster};
use crate::render::{Layer, Layers, Picture, StMap};
use crate::scene::{ColorSpace, Output};
use crate::shade::Passes;
use crate::trace::Fate;
pub use file::embedded_scene;
use file::{ExrChannel, ExrFile};

/// The `is_half` of a channel of data.
const DATA_IS_HALF: bool = false;

/// Writes a picture's linear light as R, G and B, with any layers, and embeds the text `scene`.
pub fn write(picture: &Picture, scene: &str, writer: impl Write + Seek) -> io::Result<()> {
    let Picture { light, output, region, frame, .. } = picture;
    // For a radio source, the janskys per steradian that a pixel value of 1 stands for. `peak` is that at 0 stops.
    let unit = picture.peak.map(|peak| peak / picture.exposure.exp2());
    let mut notes =
        Vec::from_iter(unit.map(|unit| format!("A plasma's light of 1 is {unit:e} Jy/sr")));
    notes.extend(picture.credits.iter().map(ToString::to_string));
    let mut channels = color_channels("", *output, |index| light.values()[index]);
    if let Some(layers) = &picture.layers {
        // The travel time from a far camera at radius r, in units of the hole's mass M. The channel of each ray's delay
        // omits it, so as to keep its precision.
        let delay = layers.shared_delay;
        notes
            .extend((delay > 0.0).then(|| format!("Each delay leaves out r + 2 ln r = {delay} M")));
        channels.extend(pass_channels(picture, layers).into_iter().chain(data_channels(layers)));
    }
    let exposure = Some(picture.exposure);
    ExrFile { channels, region: *region, frame: *frame, output: *output, exposure, notes, scene }
        .write(writer)
}

/// Returns the channels of a picture's layers, with the names that they have in an EXR file. The picture's own R, G and
/// B are not included. Light has the primaries of `output.color_space`.
pub fn channels(picture: &Picture) -> Result<Vec<(String, Raster<f32>)>, OutOfMemory> {
    let all = picture
        .layers
        .iter()
        .flat_map(|layers| pass_channels(picture, layers).into_iter().chain(data_channels(layers)));
    all.map(|ExrChannel { name, fill_row, .. }| {
        Ok((name, Raster::from_rows(picture.region.size, fill_row)?))
    })
    .collect()
}

/// Writes an ST-map, with S in R and T in G. B and A are 1 where the sky is seen, and all four are 0 elsewhere.
pub fn write_st_map(map: &StMap, scene: &str, writer: impl Write + Seek) -> io::Result<()> {
    // B repeats the alpha, since Blender's Map UV node reads its alpha from the third channel.
    let channel = |(index, name): (usize, &str)| {
        scalar_channel(name, DATA_IS_HALF, &map.places, move |coordinates| {
            coordinates.map_or(0.0, |[s, t]| [s, t, 1.0, 1.0][index])
        })
    };
    let channels = ["R", "G", "B", "A"].into_iter().enumerate().map(channel).collect();
    // Texture coordinates are not colors, so ignore the scene's settings, which could be lossy.
    let (region, frame, output) = (map.region, map.frame, Output::default());
    ExrFile { channels, region, frame, output, exposure: None, notes: Vec::new(), scene }
        .write(writer)
}

/// The picked channels that come from the light split by source: the alpha, the passes of light, and the mattes. The
/// glare's pass is what the picture has beyond the other passes.
fn pass_channels<'a>(
    picture: &'a Picture,
    Layers { picks, passes, .. }: &'a Layers,
) -> Vec<ExrChannel<'a>> {
    let (output, mut channels) = (picture.output, Vec::new());
    let pass = |name: &str, light: fn(&Passes) -> Linear| {
        color_channels(name, output, move |index| light(&passes.values()[index]))
    };
    let matte = |name: &str, coverage: fn(&Passes) -> f32| {
        vec![scalar_channel(name, output.half, passes, coverage)]
    };
    let alpha = move |row: usize, values: &mut [f32]| {
        values
            .iter_mut()
            .zip(passes.row(row))
            .for_each(|(value, passes)| *value = 1.0 - passes.sky_matte());
        // Alpha is 0 where a pixel has no ray, as outside a fisheye's circle.
        picture.projection.clear_uncovered(picture.frame, picture.region, row, values);
    };
    for (layer, layer_channels) in [
        (
            Layer::Alpha,
            vec![ExrChannel { name: "A".into(), is_half: output.half, fill_row: Box::new(alpha) }],
        ),
        (Layer::Disk, pass("disk_pass.", |passes| passes.disk)),
        (Layer::Sky, pass("sky_pass.", |passes| passes.sky)),
        (Layer::Stars, pass("star_pass.", |passes| passes.stars)),
        (Layer::Objects, pass("object_pass.", |passes| passes.objects)),
        (
            Layer::Glare,
            color_channels("glare_pass.", output, |index| {
                picture.light.values()[index] - passes.values()[index].total()
            }),
        ),
        (Layer::SkyMatte, matte("sky_matte.A", Passes::sky_matte)),
        (Layer::ObjectMatte, matte("object_matte.A", Passes::object_matte)),
    ] {
        channels.extend(layer_channels.into_iter().filter(|_| picks.has(layer)));
    }
    channels
}

/// The picked channels of data: where each pixel's ray ended (its `Fate`), and motion vectors.
fn data_channels(
    Layers { picks, fates, motion, .. }: &Layers,
) -> impl Iterator<Item = ExrChannel<'_>> {
    let rays = Fate::CHANNELS.into_iter().enumerate().filter(|_| picks.has(Layer::Rays));
    let axes =
        ["motion.U", "motion.V"].into_iter().enumerate().filter(|_| picks.has(Layer::Motion));
    rays.map(move |(index, name)| {
        scalar_channel(name, DATA_IS_HALF, fates, move |fate| fate.channels()[index])
    })
    .chain(axes.map(move |(axis, name)| {
        scalar_channel(name, DATA_IS_HALF, motion, move |vector| vector[axis])
    }))
}

/// A channel whose samples are `sample` of each pixel of a raster.
fn scalar_channel<'a, T: Copy + Default + Send + Sync>(
    name: &str,
    is_half: bool,
    raster: &'a Raster<T>,
    sample: impl Fn(&T) -> f32 + Sync + 'a,
) -> ExrChannel<'a> {
    let fill = move |row: usize, values: &mut [f32]| {
        values.iter_mut().zip(raster.row(row)).for_each(|(value, pixel)| *value = sample(pixel))
    };
    ExrChannel { name: name.into(), is_half, fill_row: Box::new(fill) }
}

/// The channels R, G and B with `prefix` before their names. `light` gives the linear Rec. 709 color at a row-major
/// index.
fn color_channels<'a>(
    prefix: &str,
    output: Output,
    light: impl Fn(usize) -> Linear + Copy + Sync + 'a,
) -> Vec<ExrChannel<'a>> {
    let channel = |(channel, name): (usize, char)| {
        let fill = move |row: usize, values: &mut [f32]| {
            for (index, value) in (row * values.len()..).zip(values) {
                *value = match output.color_space {
                    ColorSpace::Rec709 => light(index).0[channel],
                    ColorSpace::Acescg => {
                        transform(&[ACESCG_FROM_RGB[channel]], light(index).color().0)[0] as f32
                    }
                };
            }
        };
        ExrChannel {
            name: format!("{prefix}{name}"),
            is_half: output.half,
            fill_row: Box::new(fill),
        }
    };
    "RGB".chars().enumerate().map(channel).collect()
}
