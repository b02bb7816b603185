//! Estimates how bright the sky looks, for automatic exposure.
//!
//! Most of a picture of space is dark, so its mean luminance would tell only how much of it is filled. The exposure
//! meter uses the *typical luminance* instead: the mean in which each part is weighted by its own light, ∫L² dΩ / ∫L
//! dΩ. The measure and its constants are this project's own.

use std::f64::consts::PI;

use crate::assets::Assets;
use crate::color::luminance;
use crate::look::Look;
use crate::spectrum::RgbShift;

/// The solid angle over which a star counts as spread, in steradians: that of a circle about a degree across.
const STAR_SOLID_ANGLE: f64 = 3e-4;
/// Only this brightest fraction of the celestial sphere is metered. It is about the field of an ordinary lens.
const METERED_FRACTION: f64 = 0.04;
/// This brightest fraction of the sphere is allowed to be overexposed, as a sun in the panorama should be.
const CLIPPED_FRACTION: f64 = 0.005;

/// Accumulates the luminance-weighted mean of a luminance L.
#[derive(Clone, Copy, Default)]
pub struct TypicalLuminance {
    /// ∫L dΩ.
    first_moment: f64,
    /// ∫L² dΩ.
    second_moment: f64,
}

impl TypicalLuminance {
    /// Adds a part of the view that has this luminance and this solid angle.
    pub fn add(&mut self, luminance: f64, solid_angle: f64) {
        self.first_moment += luminance.max(0.0) * solid_angle;
        self.second_moment += luminance.max(0.0).powi(2) * solid_angle;
    }

    /// The weighted mean, or 0 if all was black.
    pub fn luminance(self) -> f64 {
        if self.first_moment > 0.0 { self.second_moment / self.first_moment } else { 0.0 }
    }
}

/// The typical luminance of the panorama and the stars where they are brightest, with the shading settings `look` and
/// the loaded textures and stars in `assets`. `shifts` are samples of the camera's view of the sky: each is a frequency
/// ratio g, seen over emitted, and the solid angle over which it holds.
pub fn sky_luminance(
    look: &Look,
    assets: &Assets,
    shifts: impl Iterator<Item = (f32, f64)>,
) -> f64 {
    let mut gain = TypicalLuminance::default();
    let rgb_shift = RgbShift::new(look.shift_model());
    shifts
        .for_each(|(g, solid_angle)| gain.add(luminance(rgb_shift.factor(g.into())), solid_angle));

    // Stars add an even glow to the panorama, and as points they add to the second moment. `flux` and `flux_squared`
    // are sums over all stars.
    let [flux, flux_squared] = assets.stars().map_or([0.0; 2], |stars| stars.flux_moments());
    let mean_starlight = look.stars.brightness * flux / (4.0 * PI);
    let point_moment = look.stars.brightness.powi(2) * flux_squared / STAR_SOLID_ANGLE;
    let mut sky =
        TypicalLuminance { first_moment: 0.0, second_moment: point_moment * METERED_FRACTION };
    // The luminance and the solid angle of each texel of a coarse MIP level, which are sorted with the brightest first.
    let black_sky = vec![[0.0, 4.0 * PI]];
    let mut texels = assets.coarse_sky().map_or(black_sky, |panorama| panorama.coarse_luminances());
    texels.sort_by(|a, b| b[0].total_cmp(&a[0]));
    let mean = texels.iter().map(|[luminance, solid_angle]| luminance * solid_angle).sum::<f64>()
        / (4.0 * PI);
    let mut left_to_clip = CLIPPED_FRACTION * 4.0 * PI;
    let first_unclipped = texels.iter().find(|[_, solid_angle]| {
        left_to_clip -= solid_angle;
        left_to_clip < 0.0
    });
    let max_luminance = first_unclipped.map_or(mean, |[luminance, _]| luminance.max(mean));
    let mut left_to_meter = METERED_FRACTION * 4.0 * PI;
    for [luminance, solid_angle] in texels {
        sky.add(
            luminance.min(max_luminance) * look.sky.brightness + mean_starlight,
            solid_angle.min(left_to_meter),
        );
        left_to_meter -= solid_angle.min(left_to_meter);
    }
    sky.luminance() * gain.luminance()
}
