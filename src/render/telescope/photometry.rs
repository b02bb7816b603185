//! Photometry: the flux, polarization and centroid of a whole source (all the emitting matter), for an observer at
//! infinity. Over the frames of an animation these give a light curve, and over frequencies a spectrum. No picture is
//! rendered.
//!
//! Only matter with an *intensity* has a flux: it emits a physical specific intensity at the observing frequency, and
//! so has a `band`. Other matter has only an RGB color. A *snapshot*, or *dump*, is one time of a GRMHD simulation.

use crate::raster::Region;
use crate::render::{Movie, Options, RenderError, Renderer, Totals};
use crate::scene::Scene;
use crate::trace::Optics;

/// Why a scene has no flux in janskys.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Unobservable {
    /// None of the scene's matter has a physical intensity.
    #[error("a flux in janskys needs a [plasma], or a [disk] with an `accretion_rate`")]
    NoIntensity,
    /// Some of the scene's matter has only a color, so the flux would leave it out.
    #[error(
        "a disk without an `accretion_rate`, a jet and an object have no flux in janskys; remove them"
    )]
    Colored,
}

impl Unobservable {
    /// Returns the reason that a scene has no meaningful [totals](Renderer::totals), or `None` if it has them.
    pub fn of(scene: &Scene) -> Option<Self> {
        let matter = &scene.look.matter;
        matter
            .band()
            .map_or(Some(Self::NoIntensity), |_| matter.has_color().then_some(Self::Colored))
    }
}

impl Renderer<'_> {
    /// Returns the Stokes fluxes and the centroid of the whole source, for a distant observer at the camera's polar
    /// angle `theta` and azimuth, and with its `roll`. Only matter that has an intensity counts: see [`Unobservable`].
    pub fn totals(&self) -> Result<Totals, RenderError> {
        // The optics are all that rays depend on. Only the hole, the view and the integrator's tolerance are kept.
        let Optics { camera, tolerance, .. } = self.scene.optics;
        let optics =
            Optics::distant(camera.hole(), camera.placement().theta, camera.placement().turn.roll);
        let Some(optics) = optics else { return Ok(Totals::default()) };
        let hidden = None;
        self.totals_through(&Optics { tolerance, ..optics }, hidden)
    }

    /// Returns the totals of the source as the distant camera of `optics` sees it, less any light in a `hidden` region
    /// of that camera's picture.
    pub(super) fn totals_through(
        &self,
        optics: &Optics,
        hidden: Option<Region>,
    ) -> Result<Totals, RenderError> {
        let totals = self.device.with_cpu_fallback(|| {
            let observer = self.polarized_observer(&self.scene, optics);
            Ok(observer.map(|observer| observer.totals(hidden)).transpose()?.unwrap_or_default())
        })?;
        self.options.check_cancelled().map(|()| totals)
    }

    /// Returns the [totals](Self::totals) at another frequency, in hertz. A GRMHD snapshot keeps the mass unit (the
    /// scale of its density) that it has at the scene's own frequency.
    pub fn totals_at(&self, frequency: f64) -> Result<Totals, RenderError> {
        self.with_changed_scene(move |scene| {
            scene.modified(|scene| scene.look.matter.set_frequency(frequency))
        })
        .totals()
    }
}

impl Movie {
    /// Returns one point of the light curve: a frame's [time](super::radio::Radio::time) in M (the hole's mass), and its
    /// [totals](Renderer::totals).
    pub fn totals(&mut self, frame: u32) -> Result<(f64, Totals), RenderError> {
        let renderer = self.renderer(frame, Options::default())?;
        Ok((renderer.time(), renderer.totals()?))
    }
}
