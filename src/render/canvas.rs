//! A picture while its tiles come in, and its development once they have.

use super::{Layers, Picture, fates, radio};
use crate::color::Linear;
use crate::film;
use crate::lanes::InstructionSet;
use crate::raster::{OutOfMemory, Raster, Region};
use crate::scene::Scene;
use crate::shade::{Passes, Tally};

pub struct Canvas<'a> {
    scene: &'a Scene,
    stops: f64,
    /// The whole frame's exposed light, and any plasma's intensity in the first channel.
    pub light: Raster<Linear>,
    intensity: Option<Raster<Linear>>,
    /// The part that is wanted, and its passes if they are.
    region: Region,
    passes: Option<Raster<Passes>>,
    rays: usize,
}

impl<'a> Canvas<'a> {
    pub fn new(
        scene: &'a Scene,
        stops: f64,
        backdrop: Raster<Linear>,
        region: Region,
        layers: bool,
    ) -> Result<Self, OutOfMemory> {
        Ok(Self {
            scene,
            stops,
            light: backdrop,
            intensity: scene.look.plasma.map(|_| Raster::new(scene.optics.size)).transpose()?,
            region,
            passes: layers.then(|| Raster::new(region.size)).transpose()?,
            rays: 0,
        })
    }

    pub fn paint(&mut self, tile: Region, tally: &Tally, rays: usize) {
        let frame = Region::whole(self.light.size());
        let gain = self.scene.film.gain(self.stops);
        let expose = |light: Linear| film::expose(light, gain);
        self.light.paste(frame, tile, &tally.passes, |pixel| expose(pixel.total()));
        if let Some(passes) = &mut self.passes {
            passes.paste(self.region, tile, &tally.passes, |pixel| pixel.map(expose));
        }
        if let Some(intensity) = &mut self.intensity {
            intensity.paste(frame, tile, &tally.intensity, |&value| Linear::rgb(value, 0.0, 0.0));
        }
        self.rays += rays;
    }

    /// Adds any plasma and the glare, and crops.
    pub fn develop(self) -> Result<Picture, OutOfMemory> {
        let Self { scene, stops, mut light, intensity, region, mut passes, rays } = self;
        let frame = light.size();
        let mut radio = None;
        if let Some(mut intensity) = intensity {
            radio = radio::observe(&mut intensity, scene, region)?;
            radio::add_false_color(intensity, stops, &mut light, passes.as_mut(), region);
        }
        let projection = scene.optics.camera.placement().projection;
        scene.film.veil(&mut light, projection)?;
        if region.size != frame {
            light = light.crop(region)?;
        }
        let layers = match passes {
            Some(passes) => {
                Some(Layers { passes, fates: fates(scene, region, InstructionSet::best())? })
            }
            None => None,
        };
        let film = scene.film;
        Ok(Picture { light, layers, radio, region, frame, projection, film, exposure: stops, rays })
    }
}
