//! The entry point of shading: composites each beam's foreground over the sky and its stars, and adds it to the pixel
//! sums of a *tile*, a rectangle of the picture.
//!
//! A *beam* is a bundle of rays at most a pixel wide, and its *foreground* is the surfaces, volumes and spheres
//! (planets and stars) that it meets. [`Optics`] are the settings of tracing, a [`Look`] those of shading at one
//! instant, and [`Resources`] the loaded textures, stars and GRMHD snapshot.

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

/// All that is needed to shade any tile of a picture during one *shutter interval*, a part of the exposure time.
pub(crate) struct TileShader {
    surfaces: Vec<Box<dyn SurfaceShader>>,
    spheres: ObjectShaders,
    /// The participating media. They are shaded while rays are traced, so the tracer is given these.
    pub media: Vec<AnyMedium>,
    /// From the coordinate frame in which rays are traced, with the camera at φ = 0, to that of the sky's panorama.
    sky_rotation: SkyRotation,
    sky: SkyShader,
    stars: Option<StarfieldShader>,
}

impl TileShader {
    /// `look` is the look in the middle of the interval. With motion blur, `ends` are those as it opens and closes.
    /// `sampling` says how densely rays cover the pixels.
    pub fn new(
        optics: &Optics,
        sampling: Sampling,
        look: &Look,
        ends: Option<[&Look; 2]>,
        resources: &Resources,
    ) -> Self {
        // The changes of the camera's azimuth, in radians, and of the scene's time.
        let shutter_motion = ends.map(|[open, close]| {
            [
                principal_angle(close.azimuth.radians() - open.azimuth.radians()),
                close.time - open.time,
            ]
        });
        // What the shaders of matter are told: the view, how wide beams are, and which effects of a frequency shift
        // show. `pixel_length` is a pixel's width at the hole, and `width_in_pixels` a volume's finest detail.
        let context = ShadingContext {
            view: look.view_context(optics, resources.snapshot.clone()),
            ray_cone: RayCone {
                camera_r: optics.camera.placement().r,
                pixel_length: optics.pixel_length(),
                width_in_pixels: sampling.volume_detail_width(),
            },
            shift_model: look.shift_model(),
            shutter_motion,
            textures: resources.textures.clone(),
        };
        Self {
            surfaces: look.matter.surfaces(&context),
            spheres: look.matter.object_shaders(&context),
            media: look.matter.media(&context),
            // The *map* is the stored ends of the traced rays.
            sky_rotation: SkyRotation::new(
                look.panorama_from_map(),
                ends.map(|ends| ends.map(Look::panorama_from_map)),
            ),
            sky: SkyShader::new(look, resources.sky.clone()),
            stars: resources
                .stars
                .clone()
                .map(|field| StarfieldShader::new(field, optics, look.shift_model())),
        }
    }

    /// Shades a tile's beams, and adds them to `film_tile`. `weight` is the interval's fraction of the exposure.
    pub fn shade(&self, tile: &BeamTile, weight: f64, film_tile: &mut FilmTile) {
        let foreground =
            shade_foreground(tile, &self.surfaces, &self.spheres, self.sky_rotation.is_moving());
        // A beam's gain is the factor on its starlight: the stars' brightness times the foreground's transmittance.
        let (sky, star_gains) = self.sky.shade(&foreground.total, tile, &self.sky_rotation);
        let stars = self.stars.as_ref().map_or_else(SoaBuffer::default, |stars| {
            stars.shade(tile, &star_gains, &self.sky_rotation)
        });
        film_tile.add(
            tile,
            weight,
            ShadedBeams { foreground: &foreground, sky: &sky, stars: &stars },
        );
    }
}
