//! The keys of a scene file's `[disk]` and `[jet]` tables, the glowing matter around the hole, and of `[line]`, the
//! disk's emission line. Lengths and times are in M, the hole's mass, and angles in degrees. A *shift* is a Doppler or
//! gravitational change of frequency, *knots* are a jet's bright clumps, and [`Limb`] is a law of limb darkening.
//!
//! `table!` makes a struct from lines of the form `key: Type = default`, whose doc comments are the users' help.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::HexColor;
use crate::line::Flux;
use crate::matter::{DiskTexture, Limb, Profile};

table! {
    Disk {
        /// `false` hides the disk and keeps its settings.
        visible: bool = true,
        /// The inner radius, which must be outside the horizon. By default it is the innermost stable circular orbit
        /// (ISCO). Gas inside that orbit plunges.
        #[schemars(range(min = 1, max = 1e6))]
        inner: Option<f64> = None,
        /// The outer radius. By default it is 20, or a million with an `accretion_rate`, so that a flux is the whole
        /// disk's.
        #[schemars(range(min = 1, max = 1e6))]
        outer: Option<f64> = None,
        /// The disk's height over its radius. Above 0 the disk is a volume of clouds, which a camera can fly through.
        /// Values from 0.005 to 0.03 suit the clouds.
        #[schemars(range(min = 0, max = 0.5))]
        thickness: f64 = 0.0,
        /// An image file of the disk as seen from +z, or a built-in texture. Its inscribed circle is the disk's outer
        /// edge, and its alpha is the disk's opacity. Without a texture the disk is glowing gas.
        texture: Option<DiskTexture> = None,
        /// Whether the gas carries the texture around, each ring at its own rate. It is then seen as it was when the
        /// light left it. `false` holds the texture at rest.
        turning: bool = true,
        /// The gas's peak temperature, in kelvin.
        #[schemars(range(min = 100, max = 1e9))]
        temperature: f64 = 5500.0,
        /// How the temperature falls with radius.
        profile: Profile = Profile::PageThorne,
        /// How fast the temperature falls: far out, it goes as r^−falloff. By default it is 0.75 for `"page-thorne"`
        /// and 0.25 for `"power"`.
        #[schemars(range(min = 0.01, max = 4))]
        falloff: Option<f64> = None,
        /// A color ramp from the inner edge to the outer, in place of blackbody colors, such as `["#ffe0a0", "#ff4000",
        /// "#500000"]`. Hot filaments take their colors from further in.
        #[schemars(length(min = 1, max = 64))]
        colors: Option<Vec<HexColor>> = None,
        /// How much cool dust lies over turbulent gas. Dust hides the gas, is lit by the inner disk, and casts shadows
        /// in a thick disk.
        #[schemars(range(min = 0, max = 1))]
        dust: f64 = 0.5,
        /// A multiplier of the disk's light. At 1, gas at the peak temperature has a luminance of 1 before any shift.
        #[schemars(range(min = 0, max = 1e6))]
        brightness: f64 = 1.0,
        /// How strongly the gas's temperature and density vary. With 0 and an `opacity` of 1, the disk is a smooth,
        /// opaque and sharp-edged blackbody. Otherwise the gas thins out at its edges.
        #[schemars(range(min = 0, max = 2))]
        turbulence: f64 = 0.7,
        /// How far the turbulence is stretched along the orbit: 0.25 makes billows, and 3 makes long streaks. Each
        /// value gives a different pattern, so it should not be animated.
        #[schemars(range(min = 0.1, max = 10))]
        stretch: f64 = 1.0,
        /// The disk's opacity where it is densest.
        #[schemars(range(min = 0, max = 1))]
        opacity: f64 = 1.0,
        /// The random seed of the turbulence.
        #[schemars(range(min = 0, max = u32::MAX))]
        seed: u32 = 0,
        /// The time after which the disk looks the same again. An animation that loops sets this itself.
        #[schemars(range(min = 1e-3, max = 1e9))]
        period: Option<f64> = None,
        /// The accretion rate, in units of the Eddington luminosity over 0.1 c². This key makes the disk a Page–Thorne
        /// disk in physical units, as a distant telescope sees it at one frequency. The keys above then have no effect,
        /// except for `visible`, `inner` and `outer`.
        #[schemars(range(min = 1e-9, max = 1e3))]
        accretion_rate: Option<f64> = None,
        /// With an `accretion_rate`: the observed frequency, in hertz. By default it is where the hottest ring is
        /// brightest.
        #[schemars(range(min = 1, max = 1e24))]
        frequency: Option<f64> = None,
        /// With an `accretion_rate`: the spectral hardening factor, which is the color temperature over the effective
        /// temperature.
        #[schemars(range(min = 1, max = 5))]
        hardening: f64 = 1.8,
        /// With an `accretion_rate`: how the intensity depends on μ, the cosine of the angle from the disk's normal.
        limb: Limb = Limb::Chandrasekhar,
    }
}

impl Disk {
    /// The outer radius, with its default.
    pub fn outer(&self) -> f64 {
        self.outer.unwrap_or(if self.accretion_rate.is_some() { 1e6 } else { 20.0 })
    }
}

table! {
    Jet {
        /// `false` hides the jets and keeps their settings.
        visible: bool = true,
        /// The speed of the outflow, as a fraction of the speed of light. The faster it is, the more the approaching
        /// jet outshines the receding one.
        #[schemars(range(min = 0, max = 0.999))]
        speed: f64 = 0.6,
        /// The half-opening angle, from the axis to a jet's edge.
        #[schemars(range(min = 0, max = 30))]
        opening: f64 = 5.0,
        /// The radius at which the jets have faded away.
        #[schemars(range(min = 10, max = 1e4))]
        length: f64 = 80.0,
        /// A multiplier of the jets' light.
        #[schemars(range(min = 0, max = 1e6))]
        brightness: f64 = 1.0,
        /// The jets' color.
        color: HexColor = HexColor::from("#90b8ff"),
        /// The spectral index α. The emission goes as ν^−α, so a frequency shift g brightens it by g^(2 + α).
        #[schemars(range(min = -2, max = 4))]
        spectral_index: f64 = 0.7,
        /// How strongly knots and strands vary the jets' light. With 0 the jets are smooth.
        #[schemars(range(min = 0, max = 2))]
        knots: f64 = 0.7,
        /// The random seed of the knots.
        #[schemars(range(min = 0, max = u32::MAX))]
        seed: u32 = 0,
        /// The time after which the jets look the same again. An animation that loops sets this itself.
        #[schemars(range(min = 1e-3, max = 1e9))]
        period: Option<f64> = None,
    }
}

table! {
    Line {
        /// The emissivity index: the line's emissivity goes as r^−index.
        #[schemars(range(min = -10, max = 20))]
        index: f64 = 3.0,
        /// How the line's intensity depends on μ, the cosine of the angle from the disk's normal.
        limb: Limb = Limb::None,
        /// Whether the profile counts energy or photons.
        flux: Flux = Flux::Energy,
    }
}
