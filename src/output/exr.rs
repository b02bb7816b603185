//! OpenEXR files: linear light, passes, data layers and ST-maps, all in 32-bit floats.

use std::io::{self, Seek, Write};
use std::path::Path;

use exr::prelude::*;
use rayon::prelude::*;

use super::still::SCENE_KEY;
use crate::color::Linear;
use crate::raster::{OutOfMemory, Raster, Region, Size};
use crate::render::{self, Picture, StMap};
use crate::shade::Passes;
use crate::trace::Fate;

/// The attribute that holds the exposure, in stops.
const EXPOSURE_KEY: &str = "exposureStops";

/// Writes a picture's light, and any layers.
pub fn write(picture: &Picture, scene: &str, file: impl Write + Seek) -> io::Result<()> {
    let mut channels = Channels { exposure: Some(picture.exposure), ..Channels::default() };
    let unit = picture.peak.map(|peak| peak / picture.exposure.exp2());
    channels.notes.extend(unit.map(|unit| format!("A plasma's light of 1 is {unit:e} Jy/sr")));
    channels.notes.extend(picture.credits.iter().map(ToString::to_string));
    channels.add_color("", &picture.light, |&light| light)?;
    if let Some(render::Layers { passes, fates, shared_delay }) = &picture.layers {
        channels.notes.extend(
            (*shared_delay > 0.0)
                .then(|| format!("Each delay leaves out r + 2 ln r = {shared_delay} M")),
        );
        channels.add_color("disk_pass.", passes, |passes| passes.disk)?;
        channels.add_color("sky_pass.", passes, |passes| passes.sky)?;
        channels.add_color("star_pass.", passes, |passes| passes.stars)?;
        channels.add("sky_matte.A", passes, Passes::sky_matte)?;
        for (index, name) in Fate::CHANNELS.into_iter().enumerate() {
            channels.add(name, fates, |fate| fate.channels()[index])?;
        }
    }
    channels.write(picture.region, picture.frame, scene, file)
}

pub fn write_st_map(map: &StMap, scene: &str, file: impl Write + Seek) -> io::Result<()> {
    let mut channels = Channels::default();
    // Blender's Map UV takes the third channel as alpha.
    let color =
        |place: &Option<[f32; 2]>| place.map_or(Linear::NONE, |[s, t]| Linear::rgb(s, t, 1.0));
    channels.add_color("", &map.places, color)?;
    channels.add("A", &map.places, |place| place.is_some().into())?;
    channels.write(map.region, map.frame, scene, file)
}

/// The channels of a file as they are gathered, and what its header says of them.
#[derive(Default)]
struct Channels {
    list: Vec<AnyChannel<FlatSamples>>,
    exposure: Option<f64>,
    notes: Vec<String>,
}

impl Channels {
    fn add_color<T: Copy + Default + Send + Sync>(
        &mut self,
        layer: &str,
        raster: &Raster<T>,
        color: impl Fn(&T) -> Linear + Sync,
    ) -> io::Result<()> {
        "RGB".chars().enumerate().try_for_each(|(index, name)| {
            self.add(&format!("{layer}{name}"), raster, |value| color(value).0[index])
        })
    }

    fn add<T: Copy + Default + Send + Sync>(
        &mut self,
        name: &str,
        raster: &Raster<T>,
        value: impl Fn(&T) -> f32 + Send + Sync,
    ) -> io::Result<()> {
        let mut samples = OutOfMemory::reserve(raster.size(), 1)?;
        samples.par_extend(raster.values().par_iter().map(value));
        self.list.push(AnyChannel::new(name, FlatSamples::F32(samples)));
        Ok(())
    }

    /// Writes them as a `region` of a frame, so that a compositor puts a crop in its place.
    fn write(
        self,
        region: Region,
        frame: Size,
        scene: &str,
        file: impl Write + Seek,
    ) -> io::Result<()> {
        let mut attributes =
            LayerAttributes::default().with_position(Vec2(region.left as i32, region.top as i32));
        attributes.other.insert(
            SCENE_KEY.into(),
            AttributeValue::Text(Text::from_slice_unchecked(scene.as_bytes())),
        );
        attributes.comments =
            Text::new_or_none(self.notes.join("\n")).filter(|_| !self.notes.is_empty());
        // The encoder has threads of its own, and several copies of a block of rows on each.
        let block = Size { height: 16 * rayon::current_num_threads(), ..region.size };
        OutOfMemory::probe(block, 8 * size_of::<f32>() * self.list.len())?;
        let size = (region.size.width, region.size.height);
        let channels = AnyChannels::sort(self.list.into());
        let mut image =
            Image::from_layer(Layer::new(size, attributes, Encoding::SMALL_LOSSLESS, channels));
        // The crate writes the attributes of one map in a random order, so each map has only one.
        image
            .attributes
            .other
            .extend(self.exposure.map(|stops| (EXPOSURE_KEY.into(), AttributeValue::F64(stops))));
        image.attributes.display_window =
            IntegerBounds::from_dimensions((frame.width, frame.height));
        image.attributes.chromaticities = Some(attribute::Chromaticities {
            red: Vec2(0.64, 0.33),
            green: Vec2(0.30, 0.60),
            blue: Vec2(0.15, 0.06),
            white: Vec2(0.3127, 0.3290),
        });
        image.write().to_buffered(file).map_err(io::Error::other)
    }
}

/// The scene that a file holds, if the whole file can be read.
pub fn scene_in(path: &Path) -> Option<String> {
    let attributes = read_first_flat_layer_from_file(path).ok()?.layer_data.attributes;
    let text = attributes.other.get(&Text::from(SCENE_KEY))?.to_text().ok()?;
    String::from_utf8(text.bytes().into()).ok()
}
