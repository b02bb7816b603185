//! The procedural gas as a pattern on the thin disk: the clouds' noise, implicit field and shader, evaluated in the
//! equatorial plane. The kernel code here handles one item per SIMD lane: see [`crate::kernel`].

use super::implicit_field::ImplicitField;
use super::shader::{GasShader, VolumeTerms};
use super::turbulence::{SamplePoint, Turbulence, TurbulenceSample};
use crate::kernel::{Bundle, Real, Vector, inlined};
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
        // A flat disk has a volume blend of 0.
        Self {
            turbulence: (disk.gas.turbulence > 0.0)
                .then(|| Turbulence::new(disk, context.view.hole, context.view.time)),
            field: ImplicitField::new(disk, 0.0),
            shader: GasShader::new(disk, context, 0.0),
            edge_fade: disk.edge_fade(),
        }
    }

    pub fn is_turbulent(&self) -> bool {
        self.turbulence.is_some()
    }

    /// The radiance over a footprint under the frequency shift g, as premultiplied RGBA.
    #[inline(always)]
    pub fn rgba<V: Real>(&self, footprint: &DiskFootprint<V>, g: V, live: V::Mask) -> Vector<V, 4> {
        let (point, zero) = (SamplePoint::from_footprint(footprint), g.zero());
        let mean = self.field.mean(point.ln_r, point.covariance[0]);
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
