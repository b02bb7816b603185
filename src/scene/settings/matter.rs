//! The keys of `[disk]`, `[plasma]` and `[line]`: what glows around the hole.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::matter::{DiskTexture, Profile};

table! {
    Disk {
        /// `false` hides the disk and keeps its settings.
        visible: bool = true,
        /// The inner radius, outside the horizon. By default it is the innermost stable circular
        /// orbit (ISCO). Gas inside that orbit plunges.
        #[schemars(range(min = 1, max = 1e6))]
        inner: Option<f64> = None,
        /// The outer radius.
        #[schemars(range(min = 1, max = 1e6))]
        outer: f64 = 20.0,
        /// Its height over its radius. Above 0 it is a volume, which a camera can fly through.
        #[schemars(range(min = 0, max = 0.5))]
        thickness: f64 = 0.0,
        /// An image file as seen from +z, or a built-in picture. Its inscribed circle is the disk's
        /// outer edge, and its alpha lets through what is behind. Without it the disk is glowing gas.
        texture: Option<DiskTexture> = None,
        /// Whether the gas carries the texture around, each ring at its own rate. It is then seen as it
        /// was when the light left. `false` holds it at rest.
        turning: bool = true,
        /// The gas's peak temperature, in kelvin.
        #[schemars(range(min = 100, max = 1e9))]
        temperature: f64 = 5500.0,
        /// How the temperature falls with radius.
        profile: Profile = Profile::PageThorne,
        /// A factor on the disk's light. At 1 the peak temperature has luminance 1, unshifted.
        #[schemars(range(min = 0, max = 1e6))]
        brightness: f64 = 1.0,
        /// How strongly the gas's temperature and opacity vary. With 0 and an `opacity` of 1, the
        /// disk is smooth, opaque and sharp-edged. Any other gas thins out at its edges, and lets
        /// light through wherever it is too dim to be seen.
        #[schemars(range(min = 0, max = 2))]
        turbulence: f64 = 0.7,
        /// How opaque the disk is at its densest.
        #[schemars(range(min = 0, max = 1))]
        opacity: f64 = 1.0,
        /// Which pattern the turbulence has.
        #[schemars(range(min = 0, max = u32::MAX))]
        seed: u32 = 0,
        /// The time after which the disk looks the same again. A film that loops sets it.
        #[schemars(range(min = 1e-3, max = 1e9))]
        period: Option<f64> = None,
    }
}

table! {
    Plasma {
        /// The observed frequency, in hertz.
        #[schemars(range(min = 1, max = 1e24))]
        frequency: f64 = 230e9,
        /// The frequency ν_p at which `emissivity` and `absorption` are given, in hertz.
        #[schemars(range(min = 1, max = 1e24))]
        reference_frequency: f64 = 230e9,
        /// The emissivity C at the center and at ν_p, in erg/s/cm³/Hz/sr.
        #[schemars(range(min = 0, max = 1))]
        emissivity: f64 = 3e-18,
        /// The absorption A: the absorption coefficient over the emissivity, at ν_p and in cgs.
        #[schemars(range(min = 0, max = 1e20))]
        absorption: f64 = 0.0,
        /// The index α. The emissivity goes as ν^−α.
        #[schemars(range(min = -3, max = 10))]
        spectral_index: f64 = 0.0,
        /// The flattening h. The density goes as exp(−½ (h cosθ)²).
        #[schemars(range(min = 0, max = 1000))]
        flattening: f64 = 0.0,
        /// The rotation l₀. At 1 the plasma is nearly Keplerian, and at 0 it has no angular momentum.
        #[schemars(range(min = -2, max = 2))]
        rotation: f64 = 0.0,
        /// The standard deviation of the density in radius.
        #[schemars(range(min = 1, max = 1000))]
        radius: f64 = 10.0,
        /// The full width at half maximum of a telescope's Gaussian beam, in microarcseconds.
        #[schemars(range(min = 0, max = 1e9))]
        beam: f64 = 0.0,
    }
}

table! {
    Line {
        /// The line's emissivity is r^−index.
        #[schemars(range(min = -10, max = 20))]
        index: f64 = 3.0,
    }
}
