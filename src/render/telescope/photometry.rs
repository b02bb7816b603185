//! A source's whole light for a distant observer: over the frames of a film, or over frequencies.

use crate::render::{Movie, RenderError, Renderer, Totals};
use crate::scene::Scene;
use crate::trace::Optics;

/// Why a scene has no flux in janskys.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Unobservable {
    /// None of its matter has an intensity.
    #[error("a flux in janskys needs a [plasma], or a [disk] with an `accretion_rate`")]
    NoIntensity,
    /// Some has a color instead.
    #[error(
        "a disk without an `accretion_rate`, a jet and an object have no flux in janskys; remove them"
    )]
    Colored,
}

impl Unobservable {
    /// What keeps a scene from having [totals](Renderer::totals), if anything does.
    pub fn of(scene: &Scene) -> Option<Self> {
        let matter = &scene.look.matter;
        matter
            .band()
            .map_or(Some(Self::NoIntensity), |_| matter.has_color().then_some(Self::Colored))
    }
}

impl Renderer<'_> {
    /// The light of all of the source, for a distant observer at the camera's `theta` and `phi` and with its `roll`.
    /// Only matter that has an intensity counts: see [`Unobservable`].
    pub fn totals(&self) -> Result<Totals, RenderError> {
        let Optics { camera, tolerance, .. } = self.scene.optics;
        let optics =
            Optics::distant(camera.hole(), camera.placement().theta, camera.placement().turn.roll);
        let totals = self.device.with_cpu_fallback(|| {
            let observer = optics.and_then(|optics| {
                self.polarized_observer(&self.scene, &Optics { tolerance, ..optics })
            });
            Ok(observer.map(|observer| observer.totals(None)).transpose()?.unwrap_or_default())
        })?;
        self.options.check_cancelled().map(|()| totals)
    }

    /// The same at another frequency, in hertz. A snapshot keeps its mass unit.
    pub fn totals_at(&self, frequency: f64) -> Result<Totals, RenderError> {
        self.with_changed_scene(move |scene| {
            scene.modified(|scene| scene.look.matter.set_frequency(frequency))
        })
        .totals()
    }
}

impl Movie {
    /// A point of its light curve: a frame's time in M, and its [totals](Renderer::totals). Numbered dumps have their own
    /// times.
    pub fn totals(&mut self, frame: u32) -> Result<(f64, Totals), RenderError> {
        let scene = self.scene(frame)?;
        self.assets = self.assets.reload(&scene.look)?;
        let dump = self.assets.snapshot().filter(|_| self.animation.has_dump_sequence());
        let totals = Renderer::new(&scene, &self.assets).on(&self.device).totals()?;
        Ok((dump.map_or(scene.look.time, |dump| dump.cells.header.time), totals))
    }
}
