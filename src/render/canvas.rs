//! The exposed light of a cutout, while its tiles come in.

use crate::color::Linear;
use crate::film;
use crate::raster::{Cutout, OutOfMemory, Raster, Region};
use crate::scene::Scene;
use crate::shade::{Passes, Tally};

pub struct Canvas {
    pub cutout: Cutout,
    gain: Linear,
    /// All but a plasma's light.
    pub light: Raster<Linear>,
    /// A plasma's intensity, as shading gathers it.
    pub intensity: Option<Raster<f32>>,
    /// The part whose passes are wanted, and those.
    pub passes: Option<(Region, Raster<Passes>)>,
    pub rays: usize,
}

impl Canvas {
    pub fn new(
        scene: &Scene,
        stops: f64,
        cutout: Cutout,
        layered: Option<Region>,
    ) -> Result<Self, OutOfMemory> {
        let passes = layered.map(|region| Raster::new(region.size).map(|passes| (region, passes)));
        Ok(Self {
            cutout,
            gain: scene.film.gain(stops),
            light: Raster::new(cutout.size())?,
            intensity: scene.look.plasma.map(|_| Raster::new(cutout.size())).transpose()?,
            passes: passes.transpose()?,
            rays: 0,
        })
    }

    pub fn paint(&mut self, tile: Region, tally: &Tally) {
        let expose = |light: Linear| film::expose(light, self.gain);
        let own = self.cutout.region();
        for copy in self.cutout.copies(tile) {
            self.light.paste(own, copy, &tally.passes, |pixel| expose(pixel.total()));
            if let Some(intensity) = &mut self.intensity {
                intensity.paste(own, copy, &tally.intensity, |&value| value);
            }
        }
        if let Some((region, passes)) = &mut self.passes {
            passes.paste(*region, tile, &tally.passes, |pixel| pixel.map(expose));
        }
        self.rays += tally.rays;
    }
}
