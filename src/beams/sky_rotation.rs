//! From the frame in which beams are traced to the panorama's, which the stars share.

use nalgebra::Rotation3;

use super::SkyHit;
use crate::kernel::{Number, Vector};

pub struct SkyRotation {
    panorama_from_map: [[f64; 3]; 3],
    /// The change of that while the shutter is open, if it is open for any time.
    motion: Option<[[f64; 3]; 3]>,
}

impl SkyRotation {
    /// `ends` are the same turn as the shutter opens and closes.
    pub fn new(panorama_from_map: Rotation3<f64>, ends: Option<[Rotation3<f64>; 2]>) -> Self {
        Self {
            panorama_from_map: panorama_from_map.matrix().transpose().into(),
            motion: ends.map(|[open, close]| (close.matrix() - open.matrix()).transpose().into()),
        }
    }

    pub fn is_moving(&self) -> bool {
        self.motion.is_some()
    }

    /// A patch on the panorama, and how far it moves there if the shutter is open for any time.
    #[inline(always)]
    pub fn to_panorama<V: Number>(
        &self,
        patch: SkyHit<V>,
        drift: Vector<V>,
    ) -> (SkyHit<V>, Option<Vector<V>>) {
        let (turn, SkyHit { direction, shift, differentials: [across, down] }) =
            (&self.panorama_from_map, patch);
        let turned = SkyHit {
            direction: direction.transformed(turn),
            shift,
            differentials: [across.transformed(turn), down.transformed(turn)],
        };
        match &self.motion {
            Some(turning) => {
                (turned, Some(direction.transformed(turning) + drift.transformed(turn)))
            }
            None => (turned, None),
        }
    }
}
