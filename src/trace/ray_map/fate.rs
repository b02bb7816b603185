//! The first thing that a ray meets, in the hole's own frame. This is what a picture's data layers (AOVs) hold. A
//! *delay* is how long ago the light left a point, and the `Tracer` stores it less a constant.

use nalgebra::{Rotation3, Vector3};

use crate::trace::{Crossing, Ray, Tracer};

/// Where a ray ended, with the disk and all objects taken as opaque.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fate {
    /// The pixel has no ray, since it is outside a fisheye's circle.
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
        /// The order of the lensed image: how often the ray had crossed the equatorial plane before.
        order: u8,
        /// The [light's travel time](Tracer::light_time) from there to the camera, in M, or 0 if that is undefined.
        delay: f32,
    },
    /// On a planet or a star.
    Object {
        /// The object's index, counted from 0 in the scene's order.
        index: u8,
        /// The unit normal of the surface, in a frame that has the object at φ = 0.
        normal: [f32; 3],
        /// The ray's unit direction, away from the camera, in the frame of `normal`.
        heading: [f32; 3],
        /// The frequency ratio g, seen over emitted.
        shift: f32,
        /// How often the ray had crossed the equatorial plane before. It is 0 if no matter lies in that plane.
        order: u8,
        /// The light's travel time from there to the camera, as for the disk.
        delay: f32,
    },
}

impl Fate {
    /// The names of the channels, in the order of [`Self::channels`].
    pub const CHANNELS: [&str; 9] =
        ["fate", "sky.X", "sky.Y", "sky.Z", "disk.r", "disk.phi", "shift", "order", "delay"];

    /// The fate of a `ray` that `tracer` traced, for a camera at this `azimuth` in radians. The tracer's settings must
    /// be [timed](crate::trace::Optics::timed), so that the ray has delays.
    pub fn of(ray: &Ray, tracer: &Tracer, azimuth: f64) -> Self {
        Self::with_tracer_delay(ray, tracer, azimuth).with_light_time(tracer)
    }

    /// As [`Self::of`], but with the delay as the tracer stores it, which differs from the travel time by a constant.
    pub(crate) fn with_tracer_delay(ray: &Ray, tracer: &Tracer, azimuth: f64) -> Self {
        let on_disk = tracer.optics().disk.and_then(|disk| disk.first_hit(ray));
        // The object comes first unless the crossing that meets the disk is among the `hits_in_front` of it.
        if let Some(object) = ray
            .first_object()
            .filter(|object| on_disk.is_none_or(|(order, _)| object.hits_in_front <= order as f64))
        {
            // `impact` runs from the object's center to the ray's nearest point, in the object's radii. The ray enters
            // the unit sphere half a chord before that.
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
                let rotated = Rotation3::from_axis_angle(&Vector3::z_axis(), azimuth)
                    * sky.direction.cast::<f64>();
                Self::Sky { direction: rotated.cast().into(), shift: sky.shift }
            }
            (None, None) => Self::Horizon,
        }
    }

    /// Converts the delay of a fate from [`Self::with_tracer_delay`] to the light's travel time.
    pub(crate) fn with_light_time(mut self, tracer: &Tracer) -> Self {
        if let Self::Disk { delay, .. } | Self::Object { delay, .. } = &mut self {
            *delay = tracer
                .light_time(&Crossing { delay: *delay, ..Crossing::default() })
                .unwrap_or(0.0) as f32;
        }
        self
    }

    /// The value of each of the [channels](Self::CHANNELS), with 0 in those that do not apply. The first is −1 for no
    /// ray, 0 for the horizon, 1 for the sky, 2 for the disk and 3 for an object.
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
