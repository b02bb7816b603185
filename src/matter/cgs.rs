//! Physical constants in Gaussian cgs units, from CODATA 2018 and the IAU's resolutions of 2015.

pub const LIGHT_SPEED: f64 = 2.997_924_58e10;
pub const PLANCK: f64 = 6.626_070_15e-27;
pub const BOLTZMANN: f64 = 1.380_649e-16;
pub const STEFAN_BOLTZMANN: f64 = 5.670_374_419e-5;
pub const ELECTRON_CHARGE: f64 = 4.803_204_713e-10;
pub const ELECTRON_MASS: f64 = 9.109_383_701_5e-28;
pub const PROTON_MASS: f64 = 1.672_621_923_69e-24;
pub const THOMSON_CROSS_SECTION: f64 = 6.652_458_732_1e-25;
pub const PARSEC: f64 = 3.085_677_581e18;
/// mc² of the electron, in ergs.
pub const ELECTRON_REST_ENERGY: f64 = ELECTRON_MASS * LIGHT_SPEED * LIGHT_SPEED;
/// Janskys in one erg/s/cm²/Hz.
pub const JANSKYS_PER_CGS: f64 = 1e23;
/// GM☉/c², in centimeters.
const SOLAR_GRAVITATIONAL_RADIUS: f64 = 1.476_625e5;

/// GM/c² in centimeters, for a hole of `mass` solar masses. It is the length of the renderer's unit, M.
pub fn gravitational_radius(mass: f64) -> f64 {
    mass * SOLAR_GRAVITATIONAL_RADIUS
}
