//! The light in each beam of a tile: the images of any surfaces and the media's veils, over the sky and its stars.

use super::FilmTile;
use super::film_tile::ShadedBeams;
use super::foreground::shade_foreground;
use super::sky::SkyShader;
use crate::assets::Resources;
use crate::beams::{BeamTile, Sampling, SkyRotation};
use crate::kernel::SoaBuffer;
use crate::kernel::math::principal_angle;
use crate::look::Look;
use crate::matter::{AnyMedium, ObjectShaders, RayCone, ShadingContext, SurfaceShader};
use crate::stars::StarfieldShader;
use crate::trace::Optics;

pub(crate) struct TileShader {
    surfaces: Vec<Box<dyn SurfaceShader>>,
    spheres: ObjectShaders,
    /// What the tracer must gather light from.
    pub media: Vec<AnyMedium>,
    sky_rotation: SkyRotation,
    sky: SkyShader,
    stars: Option<StarfieldShader>,
}

impl TileShader {
    /// `ends` are the looks at which a shutter opens and closes, if it is open for any time.
    pub fn new(
        optics: &Optics,
        sampling: Sampling,
        look: &Look,
        ends: Option<[&Look; 2]>,
        props: &Resources,
    ) -> Self {
        let shutter_motion = ends.map(|[open, close]| {
            [
                principal_angle(close.azimuth.radians() - open.azimuth.radians()),
                close.time - open.time,
            ]
        });
        let stage = ShadingContext {
            view: look.view_context(optics, props.snapshot.clone()),
            ray_cone: RayCone {
                camera_r: optics.camera.placement().r,
                pixel_length: optics.pixel_length(),
                width_in_pixels: sampling.volume_detail_width(),
            },
            shift_model: look.shift_model(),

            shutter_motion,
            textures: props.textures.clone(),
        };
        Self {
            surfaces: look.matter.surfaces(&stage),
            spheres: look.matter.object_shaders(&stage),
            media: look.matter.media(&stage),
            sky_rotation: SkyRotation::new(
                look.panorama_from_map(),
                ends.map(|ends| ends.map(Look::panorama_from_map)),
            ),
            sky: SkyShader::new(look, props.sky.clone()),
            stars: props
                .stars
                .clone()
                .map(|field| StarfieldShader::new(field, optics, look.shift_model())),
        }
    }

    /// Adds the light of a tile's beams to its pixels, with a weight.
    pub fn shade(&self, tile: &BeamTile, weight: f64, tally: &mut FilmTile) {
        let front =
            shade_foreground(tile, &self.surfaces, &self.spheres, self.sky_rotation.is_moving());
        let (sky, gains) = self.sky.shade(&front.total, tile, &self.sky_rotation);
        let stars = self
            .stars
            .as_ref()
            .map_or_else(SoaBuffer::default, |stars| stars.shade(tile, &gains, &self.sky_rotation));
        tally.add(tile, weight, ShadedBeams { foreground: &front, sky: &sky, stars: &stars });
    }
}
