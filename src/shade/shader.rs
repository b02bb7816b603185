//! The light in each beam of a tile: the images of any surfaces and the media's veils, over the sky and its stars.

use super::Tally;
use super::foreground::foreground;
use super::sky::Backdrop;
use super::tally::Shaded;
use crate::assets::Props;
use crate::beams::{Sampling, SkyFrame, Tile};
use crate::lanes::Planes;
use crate::lanes::math::principal_angle;
use crate::look::Look;
use crate::matter::{AnyMedium, Faces, Spread, Stage, Surfaces};
use crate::stars::Starlight;
use crate::trace::Optics;

pub(crate) struct Shader {
    surfaces: Vec<Box<dyn Surfaces>>,
    faces: Faces,
    /// What the tracer must gather light from.
    pub media: Vec<AnyMedium>,
    frame: SkyFrame,
    panorama: Backdrop,
    stars: Option<Starlight>,
}

impl Shader {
    /// `ends` are the looks at which a shutter opens and closes, if it is open for any time.
    pub fn new(
        optics: &Optics,
        sampling: Sampling,
        look: &Look,
        ends: Option<[&Look; 2]>,
        props: &Props,
    ) -> Self {
        let sweep = ends.map(|[open, close]| {
            [
                principal_angle(close.azimuth.radians() - open.azimuth.radians()),
                close.time - open.time,
            ]
        });
        let stage = Stage {
            setting: look.setting(optics, props.snapshot.clone()),
            spread: Spread {
                camera_r: optics.camera.placement().r,
                pixel_length: optics.pixel_length(),
                beam: sampling.beam_width(),
            },
            shifter: look.shifter(),

            sweep,
            textures: props.textures.clone(),
        };
        Self {
            surfaces: look.matter.surfaces(&stage),
            faces: look.matter.faces(&stage),
            media: look.matter.media(&stage),
            frame: SkyFrame::new(
                look.panorama_from_map(),
                ends.map(|ends| ends.map(Look::panorama_from_map)),
            ),
            panorama: Backdrop::new(look, props.sky.clone()),
            stars: props.stars.clone().map(|field| Starlight::new(field, optics, look.shifter())),
        }
    }

    /// Adds the light of a tile's beams to its pixels, with a weight.
    pub fn shade(&self, tile: &Tile, weight: f64, tally: &mut Tally) {
        let front = foreground(tile, &self.surfaces, &self.faces, self.frame.is_moving());
        let (sky, gains) = self.panorama.behind(&front.all, tile, &self.frame);
        let stars = self
            .stars
            .as_ref()
            .map_or_else(Planes::default, |stars| stars.gather(tile, &gains, &self.frame));
        tally.add(tile, weight, Shaded { front: &front, sky: &sky, stars: &stars });
    }
}
