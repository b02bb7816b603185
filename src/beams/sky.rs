//! From the frame in which beams are traced to the panorama's, which the stars share.

use nalgebra::Rotation3;

use super::SkyPatch;
use crate::lanes::{Number, Vector};

pub struct SkyFrame {
    panorama_from_map: [[f64; 3]; 3],
    /// The change of that while the shutter is open, if it is open for any time.
    turning: Option<[[f64; 3]; 3]>,
}

impl SkyFrame {
    /// `ends` are the same turn as the shutter opens and closes.
    pub fn new(panorama_from_map: Rotation3<f64>, ends: Option<[Rotation3<f64>; 2]>) -> Self {
        Self {
            panorama_from_map: panorama_from_map.matrix().transpose().into(),
            turning: ends.map(|[open, close]| (close.matrix() - open.matrix()).transpose().into()),
        }
    }

    pub fn is_moving(&self) -> bool {
        self.turning.is_some()
    }

    /// A patch on the panorama, and how far it moves there if the shutter is open for any time.
    #[inline(always)]
    pub fn turned<V: Number>(
        &self,
        patch: SkyPatch<V>,
        drift: Vector<V>,
    ) -> (SkyPatch<V>, Option<Vector<V>>) {
        let (turn, SkyPatch { direction, shift, slopes: [across, down] }) =
            (&self.panorama_from_map, patch);
        let turned = SkyPatch {
            direction: direction.turned(turn),
            shift,
            slopes: [across.turned(turn), down.turned(turn)],
        };
        match &self.turning {
            Some(turning) => (turned, Some(direction.turned(turning) + drift.turned(turn))),
            None => (turned, None),
        }
    }
}
