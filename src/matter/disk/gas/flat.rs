//! The procedural gas as a pattern on the thin disk, a surface in the equatorial plane.
//!
//! It has the same parts as the volumetric clouds: fractal noise, an *implicit field* (a mean plus that noise) that has
//! gas where it is above 0, and `GasShader`, which finds the gas's radiance. This runs in a [compute
//! kernel](crate::kernel): `V` is one float per SIMD lane, and `live` masks the lanes in use. `inlined!` inlines a
//! closure.

use super::implicit_field::ImplicitField;
use super::shader::{GasShader, VolumeTerms};
use super::turbulence::{SamplePoint, Turbulence, TurbulenceSample};
use crate::kernel::{Bundle as _, Real, Vector, inlined};
use crate::matter::ShadingContext;
use crate::matter::disk::Disk;
use crate::matter::disk::footprint::DiskFootprint;

/// The gas in the plane, for one frame.
pub struct FlatGas {
    /// `None` for smooth gas.
    turbulence: Option<Turbulence>,
    field: ImplicitField,
    shader: GasShader,
    /// The weight of the implicit field in the opacity, from 0 to 1. See [`Disk::edge_fade`].
    edge_fade: f64,
}

impl FlatGas {
    pub fn new(disk: &Disk, context: &ShadingContext) -> Self {
        // The weight of the effects that only a volume has.
        let volume_blend = 0.0;
        Self {
            turbulence: (disk.gas.turbulence > 0.0)
                .then(|| Turbulence::new(disk, context.view.hole, context.view.time)),
            field: ImplicitField::new(disk, volume_blend),
            shader: GasShader::new(disk, context, volume_blend),
            edge_fade: disk.edge_fade(),
        }
    }

    pub fn is_turbulent(&self) -> bool {
        self.turbulence.is_some()
    }

    /// The radiance over a `footprint`, a Gaussian filter in (r, φ), under the frequency shift g (observed over
    /// emitted), as premultiplied RGBA.
    #[inline(always)]
    pub fn rgba<V: Real>(&self, footprint: &DiskFootprint<V>, g: V, live: V::Mask) -> Vector<V, 4> {
        let (point, zero) = (SamplePoint::from_footprint(footprint), g.zero());
        let ln_r_variance = point.covariance[0];
        let mean = self.field.mean(point.ln_r, ln_r_variance);
        // This weight ends the sum of octaves where the finer ones could not make gas.
        let octave_weight =
            inlined!(|noise: &TurbulenceSample<V>| self.field.octave_weight(&mean, noise));
        let noise = match &self.turbulence {
            Some(turbulence) => turbulence.sample(&point, live, octave_weight),
            None => TurbulenceSample::filled(zero),
        };
        let Vector([red, green, blue]) =
            self.shader.radiance(point.ln_r, &noise, VolumeTerms::flat(zero), g, live);
        let opaque = Vector([red, green, blue, g.one()]);
        if self.edge_fade == 0.0 {
            return opaque;
        }
        let opacity = ImplicitField::opacity(self.field.optical_depth(&mean, &noise));
        opaque * ((opacity - 1.0) * self.edge_fade + 1.0)
    }
}
