//! Converts the magnitudes that surveys measure, in their own passbands, to Johnson's V and color index B−V.

use crate::kernel::math::polynomial;

/// The B−V of a star for which no color is given: about the Sun's, and about the mean of all stars.
const SOLAR_COLOR: f64 = 0.65;

/// G − V and G − B as polynomials in Gaia's BP−RP, from the constant term up, each with the range of BP−RP in which it
/// holds (Riello et al. 2021, as in the Gaia DR3 documentation, section 5.5.1).
const G_MINUS_V: ([f64; 4], [f64; 2]) = ([-0.02704, 0.01424, -0.2156, 0.01426], [-0.5, 5.0]);
const G_MINUS_B: ([f64; 5], [f64; 2]) =
    ([0.01448, -0.6874, -0.3604, 0.06718, -0.006061], [-0.5, 4.0]);
/// The Sun's BP−RP, for a star that has a G and no color.
const SOLAR_BP_RP: f64 = 0.82;
/// The ratios of VT − V and of B−V to Tycho's color BT−VT (the Hipparcos Catalogue, ESA 1997, volume 1, section 1.3).
const VT_MINUS_V: f64 = 0.090;
const B_V_PER_BT_VT: f64 = 0.850;
/// V − Hp as a polynomial in B−V, with its range, and without its small term in U−B (Harmanec 1998).
const V_MINUS_HP: ([f64; 4], [f64; 2]) = ([0.0072, -0.2964, 0.1110, 0.0157], [-0.25, 2.0]);

/// What a column of magnitudes holds: a passband or a color index. The order of the variants matters: those that can
/// stand for V come first, best first, and color indices last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passband {
    /// Johnson's visual band.
    V,
    /// Hipparcos's broad band.
    Hp,
    /// Tycho's visual band.
    Vt,
    /// Gaia's broad band.
    G,
    /// A magnitude with no band in its name, which is taken as V.
    Unnamed,
    /// Tycho's blue band.
    Bt,
    /// Johnson's blue band.
    B,
    /// Gaia's blue photometer.
    Bp,
    /// Gaia's red photometer.
    Rp,
    BMinusV,
    BpMinusRp,
}

impl Passband {
    /// Whether the band is near enough to V to say how bright a star is. The others serve mainly for its color.
    pub fn is_visual(self) -> bool {
        self <= Self::Unnamed
    }

    /// Whether this is a color index: the difference of two magnitudes.
    pub fn is_color(self) -> bool {
        self >= Self::BMinusV
    }
}

/// A star's V and B−V, from the best of the values that `given` returns for each band. It is `None` if none of them
/// yields V.
pub fn to_johnson(given: impl Fn(Passband) -> Option<f64>) -> Option<[f64; 2]> {
    let difference = |a: Passband, b: Passband| Some(given(a)? - given(b)?);
    let evaluate =
        |x: f64, terms: &[f64], [low, high]: [f64; 2]| polynomial(x.clamp(low, high), terms);
    let bp_rp = || given(Passband::BpMinusRp).or_else(|| difference(Passband::Bp, Passband::Rp));
    let g_minus_v = |x: f64| evaluate(x, &G_MINUS_V.0, G_MINUS_V.1);
    let color = given(Passband::BMinusV)
        .or_else(|| difference(Passband::B, Passband::V))
        .or_else(|| Some(B_V_PER_BT_VT * difference(Passband::Bt, Passband::Vt)?))
        .or_else(|| bp_rp().map(|x| g_minus_v(x) - evaluate(x, &G_MINUS_B.0, G_MINUS_B.1)))
        .unwrap_or(SOLAR_COLOR);
    let vt_minus_v = || VT_MINUS_V * color / B_V_PER_BT_VT;
    let magnitude = given(Passband::V)
        .or_else(|| Some(given(Passband::Hp)? + evaluate(color, &V_MINUS_HP.0, V_MINUS_HP.1)))
        .or_else(|| Some(given(Passband::Vt)? - vt_minus_v()))
        .or_else(|| Some(given(Passband::G)? - g_minus_v(bp_rp().unwrap_or(SOLAR_BP_RP))))
        .or_else(|| given(Passband::Unnamed))
        .or_else(|| Some(given(Passband::Bt)? - color / B_V_PER_BT_VT - vt_minus_v()))?;
    Some([magnitude, color])
}
