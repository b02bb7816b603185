//! `disk.thickness` for turbulent gas: a volume of clouds.
//!
//! A column's optical depth is the thin disk's. All that only a volume can have, such as shadows, comes in with its
//! *solidity*, which is 0 when it has no thickness. So the thin disk is its limit.

mod sunlight;
mod tops;
mod way;

use super::Disk;
use super::shine::{Ambience, Loft, Shine};
use super::turbulence::{Parcel, Weather};
use super::wedge::{TOP, Wedge};
use crate::geodesic::Piece;
use crate::lanes::math::{self, smoothstep};
use crate::lanes::{Bundle, Real, inlined, when};
use crate::matter::{Glow, Medium, Sample, Stage};
use sunlight::Sunlight;
use tops::{Aloft, Tops};
use way::Way;

/// Gas that is no thicker than the first of these has no tops to be seen. From the second on, the solidity is 1.
pub const FLATTEST: f64 = 0.001;
const SOLID_FROM: f64 = 0.005;
/// The dustiness rises by this much in each thickness of height, and is the thin disk's at this height.
const LOFT: f64 = 2.0;
const DUST_HEIGHT: f64 = 1.5;
/// With all tops filtered away: the height that their fog adds, and the variance of their own, in thicknesses.
const FOG_HEIGHT: f64 = 0.1;
const VALLEYS: f64 = 0.4;
/// Peaks are cool, and hide the valleys. Where they are filtered away, all the gas is this many standard deviations cooler.
const PEAK_CHILL: f64 = 0.12;
/// A slanting ray meets so much gas that it would hardly dim as the opacity falls, without this power of that.
const FADING_OUT: f64 = 0.4;
/// The optical depth of a haze over one thickness, and how bright it is beside the dust.
const HAZE: f64 = 0.006;
const HAZE_LIGHT: f64 = 5.0;
/// The optical depth grows as less of a beam is clear, and is doubled at this part. So a beam comes to an end, and
/// with no step in the picture.
const CLOSING: f64 = 0.035;

pub struct Clouds {
    wedge: Wedge,
    tops: Tops,
    sunlight: Sunlight,
    shine: Shine,
    solidity: f64,
    brightness: f64,
    opacity: f64,
    azimuth: f64,
    sweep: Option<[f64; 2]>,
}

impl Clouds {
    pub fn new(wedge: Wedge, disk: &Disk, stage: &Stage) -> Self {
        let solidity = smoothstep((wedge.thickness - FLATTEST) / (SOLID_FROM - FLATTEST));
        let tops = Tops::new(disk, stage, wedge.thickness, solidity);
        Self {
            sunlight: Sunlight::new(&tops, wedge.thickness),
            wedge,
            tops,
            shine: Shine::new(disk, stage, solidity),
            solidity,
            brightness: disk.brightness * disk.opacity.powf(FADING_OUT * solidity),
            opacity: disk.opacity,
            azimuth: (stage.setting.azimuth.0 % 360.0).to_radians(),
            sweep: stage.sweep,
        }
    }

    /// How much dustier a parcel is for its height. Tops that are filtered away leave a fog that stands higher than they
    /// did, and whose valleys are known only by their variance.
    #[inline(always)]
    fn loft<V: Real>(&self, here: &Aloft<V>, weather: &Weather<V>) -> Loft<V> {
        let usual = here.fullness.at_least(0.0) * DUST_HEIGHT + weather.lost_density * FOG_HEIGHT;
        let loft = LOFT * self.solidity;
        Loft {
            mean: (here.height - usual) * loft,
            variance: weather.lost_density * (VALLEYS * loft * loft),
        }
    }

    /// What a piece within the wedge does, given the `sample` of an empty one.
    #[inline(always)]
    fn within<V: Real>(
        &self,
        piece: &Piece<V>,
        [r, ln_r]: [V; 2],
        sample: Sample<V>,
        live: V::Mask,
    ) -> Sample<V> {
        let thickness = self.tops.thickness(ln_r);
        let mut way = Way::new(&self.wedge, piece, [r, thickness], sample.pace, self.solidity);
        if let Some([turn, time]) = self.sweep {
            way.add_streak(self.wedge.flow.rate(r) * -time + turn);
        }
        let phi = piece.azimuth() + self.azimuth;
        let here = self.tops.aloft(Parcel {
            ln_r,
            phi,
            height: way.height,
            time: -piece.delay(),
            blur: way.blur,
        });
        let coarse = self.sunlight.shared(&self.tops, &here, way.lowest, live);
        let mut weather = self.sunlight.finished(&self.tops, coarse, &here, way.lowest, live);
        weather.heat = weather.heat - weather.lost_density * (PEAK_CHILL * self.solidity);
        let cloud = self.tops.cloud(&here, &weather, [way.lowest, way.highest], self.opacity);

        let [pace, overshoot] = way.pace(&cloud, piece.length);
        let g = self.wedge.shift(piece, r.recip());
        let per_length = Wedge::path_rate(piece, r, g, self.solidity) / thickness;
        let closing = piece.clear.recip() * (CLOSING * self.solidity) + 1.0;
        let depth = way.cleared(cloud.density)
            * per_length
            * (piece.length - overshoot * 2.0).at_least(0.0)
            * closing;

        let hazy =
            smoothstep(here.height * (-1.0 / TOP) + 1.0) * smoothstep(here.fullness * 0.5 + 0.5);
        let haze =
            hazy * per_length * (piece.length - overshoot) * (HAZE * self.solidity * self.opacity);
        let phase = sunlight::phase(way.inward);
        let mut color = self.shine.scattered(ln_r, g) * (haze * phase * HAZE_LIGHT);

        let is_cloudy = live & depth.above(0.0);
        when!(is_cloudy => [color] {
            let loft = self.loft(&here, &weather);
            let [_, dust] = self.shine.dust(ln_r, &weather, loft);
            let lit = self.sunlight.on(&self.tops, &here, coarse, [cloud.depth_above, phase], is_cloudy & dust.above(0.0));
            let around = Ambience { loft, lit: (lit - 1.0) * self.solidity + 1.0 };
            color = color.plus(self.shine.light(ln_r, &weather, around, g, is_cloudy), depth);
        });
        let source = Glow {
            color: color * g.splat(self.brightness),
            intensity: g.zero(),
            cover: depth + haze,
        };
        Sample { source, pace, overshoot, ..sample }
    }
}

impl Medium for Clouds {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Sample<V> {
        let u = piece.u.at_least(1e-9);
        let (r, ln_r) = (u.recip(), -math::ln(u));
        let thickness = self.tops.thickness(ln_r);
        let clearance = self.wedge.clearance(piece, u, thickness, self.tops.flare);
        let mut sample = Sample::empty(self.wedge.pace(piece, r, thickness), clearance);
        let inside = live & clearance.below(0.0);
        when!(inside => [sample] { sample = r.apart(inlined!(|| self.within(piece, [r, ln_r], sample, inside))) });
        sample
    }
}
