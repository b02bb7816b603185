//! The settings that a film can change.

use std::path::PathBuf;

use super::picture::OrAuto;
use super::{
    Aim, Backend, CameraPath, ColorSpace, Compression, HexColor, Keyframe, LensColumn, Model,
    Motion, Mp4Codec, Object, ObjectKind, ObjectMotion, ProRes, Projection, RotationOrder, Tracer,
    Up,
};
use crate::film::ToneMap;
use crate::line::Flux;
use crate::matter::{DiskTexture, Field, Fit, Limb, Profile};
use crate::shade::{AngleUnit, Catalog, Frame, Shifts, SkyTexture};

/// A table of settings, or one of them.
pub trait Numbers {
    /// Gives a track's numbers to the setting at a dotted key within it, which is empty for itself. Only keys that
    /// take numbers have tracks.
    fn set(&mut self, _key: &str, _numbers: &[f64]) {}
}

impl Numbers for f64 {
    fn set(&mut self, _: &str, numbers: &[f64]) {
        *self = numbers[0];
    }
}

impl Numbers for u32 {
    fn set(&mut self, _: &str, numbers: &[f64]) {
        *self = numbers[0].round() as u32;
    }
}

impl Numbers for Motion {
    fn set(&mut self, _: &str, numbers: &[f64]) {
        *self = numbers.try_into().map_or(*self, Self::Velocity);
    }
}

impl Numbers for Vec<Object> {
    fn set(&mut self, key: &str, numbers: &[f64]) {
        let (number, key) = key.split_once('.').unwrap_or_default();
        if let Some(object) =
            number.parse().ok().and_then(|number: usize| self.get_mut(number.wrapping_sub(1)))
        {
            object.set(key, numbers);
        }
    }
}

impl<T: Numbers + Default> Numbers for Option<T> {
    fn set(&mut self, key: &str, numbers: &[f64]) {
        self.get_or_insert_default().set(key, numbers);
    }
}

impl<T: Numbers + Default> Numbers for OrAuto<T> {
    fn set(&mut self, key: &str, numbers: &[f64]) {
        let mut given = T::default();
        given.set(key, numbers);
        *self = Self::Given(given);
    }
}

macro_rules! without_numbers {
    ($($type:ty),*) => {$(impl Numbers for $type {})*};
}

without_numbers! {
    bool, String, ColorSpace, Compression, LensColumn, Mp4Codec, ObjectKind, ObjectMotion, RotationOrder, ProRes, Up,
    Option<HexColor>, Aim, Backend, CameraPath, Frame, HexColor, Profile, Projection, Shifts, Tracer, Vec<Keyframe>,
    Option<AngleUnit>, Option<Catalog>, Option<DiskTexture>, Option<SkyTexture>, Option<ToneMap>,
    Option<PathBuf>, Option<Vec<HexColor>>, Flux, Limb, Model, Option<Field>, Option<Fit>
}
