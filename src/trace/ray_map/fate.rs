//! One ray of a map, summed up in the hole's own frame.

use nalgebra::{Rotation3, Vector3};

use crate::trace::{Crossing, Ray, Tracer};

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
    /// On a planet or a star.
    Object {
        /// Which it is, counted from 0 in the scene's order.
        index: u8,
        /// Which way its surface faces there, in a frame that has it at φ = 0.
        normal: [f32; 3],
        /// The ray's way into it, in the same.
        heading: [f32; 3],
        /// The frequency ratio g, seen over emitted.
        shift: f32,
        /// How often the ray had crossed the equatorial plane before, if anything lies in that.
        order: u8,
        /// The light time from there to the camera, as for the disk.
        delay: f32,
    },
}

impl Fate {
    /// The names of the channels, in the order of [`Self::channels`].
    pub const CHANNELS: [&str; 9] =
        ["fate", "sky.X", "sky.Y", "sky.Z", "disk.r", "disk.phi", "shift", "order", "delay"];

    /// The fate of a ray of a timed tracer, for a camera at this azimuth in radians.
    pub fn of(ray: &Ray, tracer: &Tracer, azimuth: f64) -> Self {
        Self::with_tracer_delay(ray, tracer, azimuth).with_light_time(tracer)
    }

    /// The same, with the delay as the tracer counts it.
    pub(crate) fn with_tracer_delay(ray: &Ray, tracer: &Tracer, azimuth: f64) -> Self {
        let on_disk = tracer.optics().disk.and_then(|disk| disk.first_hit(ray));
        if let Some(object) = ray
            .first_object()
            .filter(|object| on_disk.is_none_or(|(order, _)| object.hits_in_front <= order as f64))
        {
            let normal =
                object.impact - object.direction * (1.0 - object.impact.length_squared()).sqrt();
            let (shift, order, delay) =
                (object.shift as f32, object.hits_in_front as u8, object.delay as f32);
            let [normal, heading] =
                [normal, object.direction].map(|vector| vector.0.map(|part| part as f32));
            return Self::Object {
                index: object.object as u8,
                normal,
                heading,
                shift,
                order,
                delay,
            };
        }
        match (on_disk, ray.sky) {
            (Some((order, hit)), _) => Self::Disk {
                r: hit.r,
                phi: (f64::from(hit.phi) + azimuth).to_degrees().rem_euclid(360.0) as f32,
                shift: hit.shift,
                order: order as u8,
                delay: hit.delay,
            },
            (None, Some(sky)) => {
                let turned = Rotation3::from_axis_angle(&Vector3::z_axis(), azimuth)
                    * sky.direction.cast::<f64>();
                Self::Sky { direction: turned.cast().into(), shift: sky.shift }
            }
            (None, None) => Self::Horizon,
        }
    }

    /// One whose delay was on a tracer's own clock.
    pub(crate) fn with_light_time(mut self, tracer: &Tracer) -> Self {
        if let Self::Disk { delay, .. } | Self::Object { delay, .. } = &mut self {
            *delay = tracer
                .light_time(&Crossing { delay: *delay, ..Crossing::default() })
                .unwrap_or(0.0) as f32;
        }
        self
    }

    /// Its value in each channel. Those that do not apply are 0.
    pub fn channels(self) -> [f32; 9] {
        match self {
            Self::NoRay => [-1., 0., 0., 0., 0., 0., 0., 0., 0.],
            Self::Horizon => [0.; 9],
            Self::Object { shift, order, delay, .. } => {
                [3., 0., 0., 0., 0., 0., shift, order.into(), delay]
            }
            Self::Sky { direction: [x, y, z], shift } => [1., x, y, z, 0., 0., shift, 0., 0.],
            Self::Disk { r, phi, shift, order, delay } => {
                [2., 0., 0., 0., r, phi, shift, order.into(), delay]
            }
        }
    }
}
