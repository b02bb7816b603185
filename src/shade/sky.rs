//! The light of the panorama.

use std::f64::consts::PI;
use std::sync::Arc;

use crate::beams::{Beam, Sampling, SkyFrame, Tile};
use crate::lanes::{Bundle, Item, Kernel, Planes, Real, Vector, repeat, when};
use crate::look::{Look, SkyTexture};
use crate::matter::{Glow, Tap};
use crate::spectrum::TexelShift;
use crate::texture::{Footprint, Texture};

/// A streak is taken in parts of about this many standard deviations of the footprint or of a texel,
/// whichever is wider, and in at most this many parts. One Gaussian for all of it would have no ends.
const STREAK_PART: f64 = 8.0;
const MOST_PARTS: f64 = 16.0;
/// A sky of which less than this part is seen can do with rounder footprints, down to this many texels.
const HIDDEN: f64 = 1.0 / 3.0;
const LONGEST_IF_HIDDEN: f64 = 3.0;
/// So can one that is blurred, one in a picture that is moving, and the Milky Way, which has no sharp detail.
const LONGEST_IF_SOFT: f64 = 6.0;
/// The Milky Way in a blurred picture is both. It also has parts that are twice as long.
const LONGEST_IF_BLURRED_AND_SOFT: f64 = 3.0;

pub struct Backdrop {
    texture: Option<Arc<Texture>>,
    is_soft: bool,
    shift: TexelShift,
    brightness: f64,
    star_brightness: f64,
}

impl Backdrop {
    pub fn new(look: &Look, texture: Option<Arc<Texture>>) -> Self {
        Self {
            texture: texture.filter(|_| look.sky.brightness > 0.0),
            is_soft: look.sky.texture == SkyTexture::MilkyWay,
            shift: TexelShift::new(look.shifter()),
            brightness: look.sky.brightness,
            star_brightness: look.stars.brightness,
        }
    }

    /// Its light in each beam past what is in `front`, with how much of it is seen as alpha. Then the factor on each
    /// beam's stars.
    pub fn behind(
        &self,
        front: &Planes<Glow>,
        tile: &Tile,
        frame: &SkyFrame,
    ) -> (Planes<Vector<f64, 4>>, Planes<f64>) {
        let count = tile.beams.len();
        let (mut light, mut gains) = (Planes::new(count), Planes::new(count));
        let (longest, streak_part) = match (self.is_soft, frame.is_moving()) {
            (true, true) => (LONGEST_IF_BLURRED_AND_SOFT, 2.0 * STREAK_PART),
            (false, false) if tile.lattice.sampling != Sampling::Quick => {
                (f32::MAX.into(), STREAK_PART)
            }
            _ => (LONGEST_IF_SOFT, STREAK_PART),
        };
        ShadeSky {
            panorama: self,
            front,
            tile,
            frame,
            longest,
            streak_part,
            light: &mut light,
            gains: &mut gains,
        }
        .launch(count);
        (light, gains)
    }
}

struct ShadeSky<'a> {
    panorama: &'a Backdrop,
    front: &'a Planes<Glow>,
    tile: &'a Tile,
    frame: &'a SkyFrame,
    longest: f64,
    streak_part: f64,
    light: &'a mut Planes<Vector<f64, 4>>,
    gains: &'a mut Planes<f64>,
}

impl Kernel for ShadeSky<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Backdrop { texture, shift, brightness, star_brightness, .. } = self.panorama;
        let beam = self.tile.beams.get(item);
        let clear =
            (-self.front.get(item).cover + 1.0).at_least(0.0).only(beam.sky.shift.above(0.0));
        let mut color = Vector::filled(item.zero);
        if let Some(texture) = texture {
            when!(clear.above(0.0) => [color] {
                let Vector([red, green, blue, _]) = self.mean(texture, &beam, item, clear);
                color = Vector([red, green, blue]) * shift.factor(beam.sky.shift) * (clear * *brightness);
            });
        }
        self.light.set(item, Vector([color[0], color[1], color[2], clear]));
        self.gains.set(item, clear * *star_brightness);
    }
}

impl ShadeSky<'_> {
    /// The mean of a texture over a beam, and along its streak.
    #[inline(always)]
    fn mean<V: Real>(
        &self,
        texture: &Texture,
        beam: &Beam<V>,
        item: Item<V>,
        clear: V,
    ) -> Vector<V, 4> {
        let (patch, drift) = self.frame.turned(beam.sky, self.tile.drifts.get(item));
        let axes = [patch.slopes[0] * beam.spread[0], patch.slopes[1] * beam.spread[1]];
        let longest = (beam.longest() * (clear * (1.0 / HIDDEN)).at_most(1.0))
            .within(LONGEST_IF_HIDDEN, self.longest);
        let Some(drift) = drift else {
            return texture.sample(
                &Footprint::on_sphere(patch.direction, axes, None, longest),
                clear.above(0.0),
            );
        };

        // Small beams average each other, and can do with fewer parts.
        let texel = PI / texture.size().height as f64;
        let variance = axes[0].squared().min(axes[1].squared()) + (0.5 * texel).powi(2);
        let parts = ((beam.share * drift.squared() / variance).sqrt() * (1.0 / self.streak_part))
            .at_most(MOST_PARTS - 1.0)
            .floor()
            + 1.0;
        let (parts, mut sum) = (parts.only(clear.above(0.0)), Vector::filled(item.zero));
        repeat!(for part in parts => [sum] {
            let tap = Tap::new(part, parts);
            let direction = patch.direction.plus(drift, tap.offset).unit();
            let footprint = Footprint::on_sphere(direction, axes, Some(drift * tap.length), longest);
            sum = sum.plus(texture.sample(&footprint, part.lt(parts)), tap.length);
        });
        sum
    }
}
