//! From the bands that surveys measure to Johnson's V and B−V.

use crate::kernel::math::polynomial;

/// The color of a star that has none: about the Sun's, and about the mean.
const SOLAR_COLOR: f64 = 0.65;

/// G − V and G − B as polynomials in BP−RP, and the colors for which each holds (Riello et al. 2021, as
/// in the Gaia DR3 documentation, section 5.5.1). The Sun's BP−RP is 0.82.
const G_MINUS_V: ([f64; 4], [f64; 2]) = ([-0.02704, 0.01424, -0.2156, 0.01426], [-0.5, 5.0]);
const G_MINUS_B: ([f64; 5], [f64; 2]) =
    ([0.01448, -0.6874, -0.3604, 0.06718, -0.006061], [-0.5, 4.0]);
const SOLAR_BP_RP: f64 = 0.82;
/// VT − V and B−V over BT−VT (the Hipparcos Catalogue, ESA 1997, volume 1, section 1.3).
const VT_MINUS_V: f64 = 0.090;
const B_V_PER_BT_VT: f64 = 0.850;
/// V − Hp in B−V, without its small term in U−B (Harmanec 1998).
const V_MINUS_HP: ([f64; 4], [f64; 2]) = ([0.0072, -0.2964, 0.1110, 0.0157], [-0.25, 2.0]);

/// What a column of magnitudes holds, in the order in which they are preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passband {
    V,
    Hp,
    Vt,
    G,
    /// Any magnitude, which is taken as V.
    Unnamed,
    Bt,
    B,
    Bp,
    Rp,
    BMinusV,
    BpMinusRp,
}

impl Passband {
    /// Whether it is near enough to V to say how bright a star is. The others serve for its color.
    pub fn is_visual(self) -> bool {
        self <= Self::Unnamed
    }

    /// Whether it is a color index, which is the difference of two magnitudes.
    pub fn is_color(self) -> bool {
        self >= Self::BMinusV
    }
}

/// V and B−V from the best of the magnitudes that a star has, if it has any that gives V.
pub fn to_johnson(given: impl Fn(Passband) -> Option<f64>) -> Option<[f64; 2]> {
    let less = |a: Passband, b: Passband| Some(given(a)? - given(b)?);
    let at = |x: f64, terms: &[f64], [low, high]: [f64; 2]| polynomial(x.clamp(low, high), terms);
    let bp_rp = || given(Passband::BpMinusRp).or_else(|| less(Passband::Bp, Passband::Rp));
    let g_less_v = |x: f64| at(x, &G_MINUS_V.0, G_MINUS_V.1);
    let color = given(Passband::BMinusV)
        .or_else(|| less(Passband::B, Passband::V))
        .or_else(|| Some(B_V_PER_BT_VT * less(Passband::Bt, Passband::Vt)?))
        .or_else(|| bp_rp().map(|x| g_less_v(x) - at(x, &G_MINUS_B.0, G_MINUS_B.1)))
        .unwrap_or(SOLAR_COLOR);
    let vt_less_v = || VT_MINUS_V * color / B_V_PER_BT_VT;
    let magnitude = given(Passband::V)
        .or_else(|| Some(given(Passband::Hp)? + at(color, &V_MINUS_HP.0, V_MINUS_HP.1)))
        .or_else(|| Some(given(Passband::Vt)? - vt_less_v()))
        .or_else(|| Some(given(Passband::G)? - g_less_v(bp_rp().unwrap_or(SOLAR_BP_RP))))
        .or_else(|| given(Passband::Unnamed))
        .or_else(|| Some(given(Passband::Bt)? - color / B_V_PER_BT_VT - vt_less_v()))?;
    Some([magnitude, color])
}
