//! The gas as the thin disk shows it: the clouds' own weather and light, in the plane.

use super::implicit_field::ImplicitField;
use super::shader::{GasShader, VolumeTerms};
use super::turbulence::{SamplePoint, Turbulence, TurbulenceSample};
use crate::kernel::{Bundle, Real, Vector, inlined};
use crate::matter::ShadingContext;
use crate::matter::disk::Disk;
use crate::matter::disk::footprint::DiskFootprint;

pub struct FlatGas {
    turbulence: Option<Turbulence>,
    field: ImplicitField,
    shader: GasShader,
    /// See [`Disk::edge_fade`].
    edge_fade: f64,
}

impl FlatGas {
    pub fn new(disk: &Disk, stage: &ShadingContext) -> Self {
        Self {
            turbulence: (disk.gas.turbulence > 0.0)
                .then(|| Turbulence::new(disk, stage.view.hole, stage.view.time)),
            field: ImplicitField::new(disk, 0.0),
            shader: GasShader::new(disk, stage, 0.0),
            edge_fade: disk.edge_fade(),
        }
    }

    pub fn is_turbulent(&self) -> bool {
        self.turbulence.is_some()
    }

    /// The light of a spot under the shift g, with how much it hides as alpha.
    #[inline(always)]
    pub fn rgba<V: Real>(&self, spot: &DiskFootprint<V>, g: V, live: V::Mask) -> Vector<V, 4> {
        let (parcel, zero) = (SamplePoint::from_footprint(spot), g.zero());
        let ground = self.field.mean(parcel.ln_r, parcel.covariance[0]);
        let prospect =
            inlined!(|weather: &TurbulenceSample<V>| self.field.octave_weight(&ground, weather));
        let weather = match &self.turbulence {
            Some(turbulence) => turbulence.sample(&parcel, live, prospect),
            None => TurbulenceSample::filled(zero),
        };
        let Vector([red, green, blue]) =
            self.shader.radiance(parcel.ln_r, &weather, VolumeTerms::flat(zero), g, live);
        let light = Vector([red, green, blue, g.one()]);
        if self.edge_fade == 0.0 {
            return light;
        }
        let hidden = ImplicitField::opacity(self.field.optical_depth(&ground, &weather));
        light * ((hidden - 1.0) * self.edge_fade + 1.0)
    }
}
