//! How bright the sky is as a whole, for the light meter.

use std::f64::consts::PI;

use crate::assets::Assets;
use crate::color::luminance;
use crate::look::Look;
use crate::spectrum::RgbShift;

/// The solid angle over which the eye takes in a star: about that of a degree across.
const STAR_SOLID_ANGLE: f64 = 3e-4;
/// The brightest part of the sphere that is read, which about fills an ordinary lens; and the brightest part
/// that is let burn out, as a sun should.
const METERED_FRACTION: f64 = 0.04;
const CLIPPED_FRACTION: f64 = 0.005;

/// The luminance at which the typical photon arrives. Most of a picture of space is dark, so a mean would
/// say only how much of it is filled; here each part is weighed by its own light.
#[derive(Clone, Copy, Default)]
pub struct TypicalLuminance {
    first_moment: f64,
    second_moment: f64,
}

impl TypicalLuminance {
    /// Takes in a luminance that fills a solid angle.
    pub fn add(&mut self, luminance: f64, solid_angle: f64) {
        self.first_moment += luminance.max(0.0) * solid_angle;
        self.second_moment += luminance.max(0.0).powi(2) * solid_angle;
    }

    pub fn luminance(self) -> f64 {
        if self.first_moment > 0.0 { self.second_moment / self.first_moment } else { 0.0 }
    }
}

/// The typical luminance of the panorama and the stars where they are brightest, for a camera that sees
/// them with these shifts, each over a solid angle.
pub fn sky_luminance(
    look: &Look,
    assets: &Assets,
    shifts: impl Iterator<Item = (f32, f64)>,
) -> f64 {
    let mut gain = TypicalLuminance::default();
    let texel_shift = RgbShift::new(look.shift_model());
    shifts.for_each(|(g, angle)| gain.add(luminance(texel_shift.factor(g.into())), angle));

    let [flux, squared] = assets.stars().map_or([0.0; 2], |stars| stars.flux_moments());
    let starlight = look.stars.brightness * flux / (4.0 * PI);
    let points = look.stars.brightness.powi(2) * squared / STAR_SOLID_ANGLE;
    let mut sky = TypicalLuminance { first_moment: 0.0, second_moment: points * METERED_FRACTION };
    let mut patches =
        assets.coarse_sky().map_or(vec![[0.0, 4.0 * PI]], |panorama| panorama.coarse_luminances());
    patches.sort_by(|a, b| b[0].total_cmp(&a[0]));
    let mean = patches.iter().map(|[luminance, angle]| luminance * angle).sum::<f64>() / (4.0 * PI);
    let mut room = CLIPPED_FRACTION * 4.0 * PI;
    let brightest = patches.iter().find(|[_, angle]| {
        room -= angle;
        room < 0.0
    });
    let most = brightest.map_or(mean, |[luminance, _]| luminance.max(mean));
    let mut left = METERED_FRACTION * 4.0 * PI;
    for [luminance, angle] in patches {
        sky.add(luminance.min(most) * look.sky.brightness + starlight, angle.min(left));
        left -= angle.min(left);
    }
    sky.luminance() * gain.luminance()
}
