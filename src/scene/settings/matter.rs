//! The keys of `[disk]`, `[jet]` and `[line]`: what glows around the hole.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::HexColor;
use crate::line::Flux;
use crate::matter::{DiskTexture, Limb, Profile};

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
        /// Its height over its radius. Above 0 it is a volume of clouds, which a camera can fly through.
        /// From 0.005 to 0.03 suits them.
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
        /// How fast: far out, the temperature goes as r to minus this power. By default it is the profile's own,
        /// which is 0.75 for `"page-thorne"` and 0.25 for `"power"`.
        #[schemars(range(min = 0.01, max = 4))]
        falloff: Option<f64> = None,
        /// The gas's colors from the inner edge to the outer, in place of a blackbody's, such as
        /// `["#ffe0a0", "#ff4000", "#500000"]`. Hot filaments take the colors from further in.
        #[schemars(length(min = 1, max = 64))]
        colors: Option<Vec<HexColor>> = None,
        /// How much cool dust lies over turbulent gas. It hides the gas, is lit by the inner disk, and in a thick
        /// disk casts shadows.
        #[schemars(range(min = 0, max = 1))]
        dust: f64 = 0.5,
        /// A factor on the disk's light. At 1 the peak temperature has luminance 1, unshifted.
        #[schemars(range(min = 0, max = 1e6))]
        brightness: f64 = 1.0,
        /// How strongly the gas's temperature and density vary. With 0 and an `opacity` of 1, the disk is a smooth,
        /// opaque and sharp-edged blackbody. Any other gas thins out at its edges.
        #[schemars(range(min = 0, max = 2))]
        turbulence: f64 = 0.7,
        /// How far the turbulence is drawn out along the orbit: 0.25 makes billows, and 3 makes long streaks. Each
        /// value gives another pattern, so it is not for keyframes.
        #[schemars(range(min = 0.1, max = 10))]
        stretch: f64 = 1.0,
        /// How opaque the disk is at its densest.
        #[schemars(range(min = 0, max = 1))]
        opacity: f64 = 1.0,
        /// Which pattern the turbulence has.
        #[schemars(range(min = 0, max = u32::MAX))]
        seed: u32 = 0,
        /// The time after which the disk looks the same again. A film that loops sets it.
        #[schemars(range(min = 1e-3, max = 1e9))]
        period: Option<f64> = None,
        /// In units of Eddington's luminosity over 0.1 c². With it the disk is Page and Thorne's in physical units, as a
        /// distant telescope has it at one frequency, and the keys above but for its edges have no effect.
        #[schemars(range(min = 1e-9, max = 1e3))]
        accretion_rate: Option<f64> = None,
        /// The observed frequency of that disk, in hertz. By default it is where its hottest ring is brightest.
        #[schemars(range(min = 1, max = 1e24))]
        frequency: Option<f64> = None,
        /// Its color temperature over its effective one.
        #[schemars(range(min = 1, max = 5))]
        hardening: f64 = 1.8,
        /// How its light depends on μ, the cosine of the angle from its normal.
        limb: Limb = Limb::Chandrasekhar,
    }
}

table! {
    Jet {
        /// `false` hides the jets and keeps their settings.
        visible: bool = true,
        /// How fast the gas flows out, in parts of the speed of light. The faster it is, the more the jet that
        /// comes toward the camera outshines the other.
        #[schemars(range(min = 0, max = 0.999))]
        speed: f64 = 0.6,
        /// The angle from the axis to a jet's edge.
        #[schemars(range(min = 0, max = 30))]
        opening: f64 = 5.0,
        /// The radius at which the jets have faded away.
        #[schemars(range(min = 10, max = 1e4))]
        length: f64 = 80.0,
        /// A factor on their light.
        #[schemars(range(min = 0, max = 1e6))]
        brightness: f64 = 1.0,
        /// Their color.
        color: HexColor = HexColor::from("#90b8ff"),
        /// The index α. The light goes as ν^−α, so a shift g brightens it by g^(2 + α).
        #[schemars(range(min = -2, max = 4))]
        spectral_index: f64 = 0.7,
        /// How strongly knots and strands vary their light. With 0 they are smooth.
        #[schemars(range(min = 0, max = 2))]
        knots: f64 = 0.7,
        /// Which pattern the knots have.
        #[schemars(range(min = 0, max = u32::MAX))]
        seed: u32 = 0,
        /// The time after which the jets look the same again. A film that loops sets it.
        #[schemars(range(min = 1e-3, max = 1e9))]
        period: Option<f64> = None,
    }
}

table! {
    Line {
        /// The line's emissivity is r^−index.
        #[schemars(range(min = -10, max = 20))]
        index: f64 = 3.0,
        /// How it depends on μ, the cosine of the angle from the disk's normal.
        limb: Limb = Limb::None,
        /// What is counted.
        flux: Flux = Flux::Energy,
    }
}
