//! The gas as the thin disk shows it: the clouds' own weather and light, in the plane.

use super::Disk;
use super::cover::Cover;
use super::shine::{Ambience, Shine};
use super::spot::Spot;
use super::turbulence::{Parcel, Turbulence, Weather};
use crate::lanes::{Bundle, Real, Vector, inlined};
use crate::matter::Stage;

pub struct FlatGas {
    turbulence: Option<Turbulence>,
    cover: Cover,
    shine: Shine,
    /// See [`Disk::thinning`].
    thinning: f64,
}

impl FlatGas {
    pub fn new(disk: &Disk, stage: &Stage) -> Self {
        Self {
            turbulence: (disk.gas.turbulence > 0.0)
                .then(|| Turbulence::new(disk, stage.setting.hole, stage.setting.time)),
            cover: Cover::new(disk, 0.0),
            shine: Shine::new(disk, stage, 0.0),
            thinning: disk.thinning(),
        }
    }

    pub fn is_turbulent(&self) -> bool {
        self.turbulence.is_some()
    }

    /// The light of a spot under the shift g, with how much it hides as alpha.
    #[inline(always)]
    pub fn light<V: Real>(&self, spot: &Spot<V>, g: V, live: V::Mask) -> Vector<V, 4> {
        let (parcel, zero) = (Parcel::of(spot), g.zero());
        let ground = self.cover.ground(parcel.ln_r, parcel.blur[0]);
        let prospect = inlined!(|weather: &Weather<V>| self.cover.prospect(&ground, weather));
        let weather = match &self.turbulence {
            Some(turbulence) => turbulence.at(&parcel, live, prospect),
            None => Weather::filled(zero),
        };
        let Vector([red, green, blue]) =
            self.shine.light(parcel.ln_r, &weather, Ambience::flat(zero), g, live);
        let light = Vector([red, green, blue, g.one()]);
        if self.thinning == 0.0 {
            return light;
        }
        let hidden = Cover::hidden(self.cover.depth(&ground, &weather));
        light * ((hidden - 1.0) * self.thinning + 1.0)
    }
}
