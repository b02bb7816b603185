//! One ray of a map, summed up in the hole's own frame.

use nalgebra::{Rotation3, Vector3};

use super::{Ray, Tracer};

/// Where a ray ended, with the disk taken as opaque.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fate {
    /// There is no ray here: it is outside a fisheye's circle.
    #[default]
    NoRay,
    /// On the horizon.
    Horizon,
    /// On the celestial sphere.
    Sky {
        /// The unit direction, in the hole's frame.
        direction: [f32; 3],
        /// The frequency ratio g, seen over emitted.
        shift: f32,
    },
    /// On the disk.
    Disk {
        /// The Boyer–Lindquist radius.
        r: f32,
        /// The Boyer–Lindquist azimuth, in degrees from 0 to 360.
        phi: f32,
        /// The frequency ratio g, seen over emitted.
        shift: f32,
        /// How often the ray had crossed the equatorial plane before.
        order: u8,
        /// The [light time](Tracer::light_time) from there to the camera, or 0 if there is none.
        delay: f32,
    },
}

impl Fate {
    /// The names of the channels, in the order of [`Self::channels`].
    pub const CHANNELS: [&str; 9] =
        ["fate", "sky.X", "sky.Y", "sky.Z", "disk.r", "disk.phi", "shift", "order", "delay"];

    /// The fate of a ray of a timed tracer, for a camera at this azimuth in radians.
    pub fn of(ray: &Ray, tracer: &Tracer, azimuth: f64) -> Self {
        match (tracer.optics().disk.and_then(|disk| disk.first_hit(ray)), ray.sky) {
            (Some((order, hit)), _) => Self::Disk {
                r: hit.r,
                phi: (f64::from(hit.phi) + azimuth).to_degrees().rem_euclid(360.0) as f32,
                shift: hit.shift,
                order: order as u8,
                delay: tracer.light_time(&hit).unwrap_or(0.0) as f32,
            },
            (None, Some(sky)) => {
                let turned = Rotation3::from_axis_angle(&Vector3::z_axis(), azimuth)
                    * sky.direction.cast::<f64>();
                Self::Sky { direction: turned.cast().into(), shift: sky.shift }
            }
            (None, None) => Self::Horizon,
        }
    }

    /// Its value in each channel. Those that do not apply are 0.
    pub fn channels(self) -> [f32; 9] {
        match self {
            Self::NoRay => [-1., 0., 0., 0., 0., 0., 0., 0., 0.],
            Self::Horizon => [0.; 9],
            Self::Sky { direction: [x, y, z], shift } => [1., x, y, z, 0., 0., shift, 0., 0.],
            Self::Disk { r, phi, shift, order, delay } => {
                [2., 0., 0., 0., r, phi, shift, order.into(), delay]
            }
        }
    }
}
