//! [`Animatable`]: how an animation writes a key's interpolated value into the [`Settings`](super::Settings), given the
//! key's dotted path. A *key* is one setting of a scene file, such as `camera.r`. This is much cheaper than
//! deserializing the scene again for each time.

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
use crate::shade::{AngleUnit, Catalog, Coordinates, Frame, Shifts, SkyTexture};

/// A table of settings, or a single setting, that keyframes can address by a dotted path.
pub trait Animatable {
    /// Sets the setting at the dotted path `key` within `self`, or `self` itself if `key` is empty. `components` has
    /// one number, or three for a velocity. The default does nothing, for the settings that are not numeric.
    fn set(&mut self, _key: &str, _components: &[f64]) {}
}

impl Animatable for f64 {
    fn set(&mut self, _: &str, components: &[f64]) {
        *self = components[0];
    }
}

impl Animatable for u32 {
    fn set(&mut self, _: &str, components: &[f64]) {
        *self = components[0].round() as u32;
    }
}

/// Keyframes give the camera's motion as a velocity along r, θ and φ.
impl Animatable for Motion {
    fn set(&mut self, _: &str, components: &[f64]) {
        *self = components.try_into().map_or(*self, Self::Velocity);
    }
}

/// The scene's planets and stars. A key starts with the object's number, counted from 1, as in `2.radius`.
impl Animatable for Vec<Object> {
    fn set(&mut self, key: &str, components: &[f64]) {
        let (number, key) = key.split_once('.').unwrap_or_default();
        if let Some(object) =
            number.parse().ok().and_then(|number: usize| self.get_mut(number.wrapping_sub(1)))
        {
            object.set(key, components);
        }
    }
}

impl<T: Animatable + Default> Animatable for Option<T> {
    fn set(&mut self, key: &str, components: &[f64]) {
        self.get_or_insert_default().set(key, components);
    }
}

/// A setting that is either `"auto"` or a given number.
impl<T: Animatable + Default> Animatable for OrAuto<T> {
    fn set(&mut self, key: &str, components: &[f64]) {
        let mut given = T::default();
        given.set(key, components);
        *self = Self::Given(given);
    }
}

/// Implements [`Animatable`] as a no-op, for the types of the keys that keyframes cannot set: flags, text, paths,
/// colors, enumerations and the like.
macro_rules! not_animatable {
    ($($type:ty),*) => {$(impl Animatable for $type {})*};
}

not_animatable! {
    bool, String, ColorSpace, Compression, LensColumn, Mp4Codec, ObjectKind, ObjectMotion, RotationOrder, ProRes, Up,
    Option<HexColor>, Aim, Backend, CameraPath, Frame, HexColor, Profile, Projection, Shifts, Tracer, Vec<Keyframe>,
    Option<AngleUnit>, Option<Catalog>, Option<DiskTexture>, Option<SkyTexture>, Option<ToneMap>,
    Option<Coordinates>, Option<PathBuf>, Option<Vec<HexColor>>, Flux, Limb, Model, Option<Field>, Option<Fit>
}
