//! What a radio telescope measures of a scene: images in janskys, their polarization, visibilities and total fluxes.
//!
//! These need an *intensity*: matter that emits a physical specific intensity at the observing frequency, as a plasma
//! does, rather than an RGB color. In this folder, "beam" is the telescope's point spread function, and not a ray with
//! its footprint.
//!
//! | module | its job |
//! | --- | --- |
//! | [`stokes_image`] | renders the Stokes parameters of each pixel, by polarized radiative transfer |
//! | [`beam`] | convolves an image with the telescope's Gaussian beam |
//! | [`radio`] | converts an image to janskys per pixel |
//! | [`visibility`] | Fourier transforms that image, as an interferometer does |
//! | [`photometry`] | sums the whole source, for light curves and spectra |

pub(super) mod beam;
pub(super) mod photometry;
pub(super) mod radio;
pub(super) mod stokes_image;
mod visibility;
