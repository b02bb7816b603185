//! The rotation from the ray map's coordinate frame to that of the sky's texture (the *panorama*), in which the stars
//! are given too.
//!
//! The *ray map* holds what each pixel's ray finds, and is traced as if the camera were at azimuth φ = 0. The real
//! azimuth and the sky's orientation are applied only in shading, by this rotation, so that neither needs a new trace.
//!
//! The code over `V` handles one item per SIMD lane; see [`crate::kernel`].

use nalgebra::Rotation3;

use super::SkyHit;
use crate::kernel::{Number, Vector};

/// Takes directions from the ray map's frame to the panorama's, during one shutter interval.
pub struct SkyRotation {
    /// The rotation matrix in the middle of the interval, by rows.
    panorama_from_map: [[f64; 3]; 3],
    /// The matrix as the shutter closes minus the matrix as it opens. It is `None` without motion blur.
    motion: Option<[[f64; 3]; 3]>,
}

impl SkyRotation {
    /// `ends` are the values of `panorama_from_map` as the shutter opens and as it closes, if there is motion blur.
    pub fn new(panorama_from_map: Rotation3<f64>, ends: Option<[Rotation3<f64>; 2]>) -> Self {
        Self {
            panorama_from_map: panorama_from_map.matrix().transpose().into(),
            motion: ends.map(|[open, close]| (close.matrix() - open.matrix()).transpose().into()),
        }
    }

    /// Whether the picture has motion blur. The rotation itself may still be constant.
    pub fn is_moving(&self) -> bool {
        self.motion.is_some()
    }

    /// Rotates a ray's hit on the sky into the panorama's frame. With motion blur it also returns the change of the
    /// hit's direction there over the shutter interval: the sum of the rotation's part and of `ray_motion`, the ray's
    /// own change in the ray map's frame.
    ///
    /// The hit's ray differentials, for one pixel across and one down, rotate too. Its frequency `shift` is unchanged.
    #[inline(always)]
    pub fn to_panorama<V: Number>(
        &self,
        hit: SkyHit<V>,
        ray_motion: Vector<V>,
    ) -> (SkyHit<V>, Option<Vector<V>>) {
        let (rotation, SkyHit { direction, shift, differentials: [across, down] }) =
            (&self.panorama_from_map, hit);
        let rotated = SkyHit {
            direction: direction.transformed(rotation),
            shift,
            differentials: [across.transformed(rotation), down.transformed(rotation)],
        };
        match &self.motion {
            Some(rotation_change) => (
                rotated,
                Some(direction.transformed(rotation_change) + ray_motion.transformed(rotation)),
            ),
            None => (rotated, None),
        }
    }
}
