//! The choice of light source for polarized rendering, which handles one at a time.

use super::plasma::PlasmaMedium;
use super::thermal_disk::ThermalEmitter;

/// The matter that emits at a telescope's frequency, ready to give Stokes parameters to a distant observer.
pub enum Emitter {
    /// A volume, through which the polarized transfer equation is integrated.
    Plasma(Box<PlasmaMedium>),
    /// An opaque surface in the equatorial plane.
    Disk(Box<ThermalEmitter>),
}
