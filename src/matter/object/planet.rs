//! A planet: matte ground and clouds under the light of the inner disk, in air that glows when it is lit from behind.
//! All of its numbers are chosen by eye.

use std::sync::Arc;

use super::shader::ObjectShader;
use super::{BeamSection, Object, Planet, SphereHit};
use crate::angle::{Degrees, direction};
use crate::color::Linear;
use crate::kernel::math::{self, smoothstep};
use crate::kernel::random::{KEY_MULTIPLIERS, hash};
use crate::kernel::{Bundle, Real, Vector, inlined, record, repeat, when};
use crate::matter::noise::{gradient_noise, lowpass_gain};
use crate::matter::{Radiance, ShadingContext};
use crate::spectrum::RgbShift;
use crate::texture::{Footprint, Texture};

/// White ground that faces the lamp has this part of its luminance, times the ratio of their radii. A real disk would
/// leave a planet too dark to see beside it.
const DAYLIGHT: f64 = 2.5;
/// The lamp is this many times as wide as its hottest ring, which softens the edge of the night.
const LIGHT_SIZE: f64 = 4.0;
/// The light that the sky gives to the night side, in daylights.
const NIGHT_AMBIENT: [f64; 3] = [0.004, 0.008, 0.02];

/// The air ends at this many scale heights. Its glow falls off this much faster within the limb than above it.
pub const ATMOSPHERE_CUTOFF: f64 = 7.0;
const INWARD_FALLOFF: f64 = 1.6;
/// Where a beam cannot resolve that, the same light is an even ring between these heights.
const BLURRED_RING: [f64; 2] = [-0.8, 1.4];
/// The air's glow at the limb, in daylights: from any side, and the more that it has when it is lit from straight behind.
const HALO_ISOTROPIC: f64 = 0.5;
const HALO_FORWARD: f64 = 3.0;
/// The asymmetry in Henyey and Greenstein's law for that.
const ASYMMETRY: f64 = 0.55;
/// Air is lit until the lamp is under the horizon by this part of its radius, and by this much more as a sine. Low air is
/// then this color, whatever its own.
const TWILIGHT: f64 = 0.7;
const TWILIGHT_EXTRA: f64 = 0.1;
const DUSK_COLOR: [f64; 3] = [1.5, 0.55, 0.16];
/// Under air, the light of a low lamp has this tint, until the sine of its elevation is this.
const DAWN_TINT: [f64; 3] = [1.7, 1.1, 0.6];
const DAWN_END: f64 = 0.5;
/// The haze over the ground, at the limb, in daylights.
const HAZE: f64 = 0.6;

/// The clouds' first octave has this many cells to a radius, and this many times more from pole to pole.
const CLOUD_CELLS: f64 = 2.8;
const BANDING: f64 = 1.4;
/// The ratios from each octave to the next: in frequency, and in strength.
const LACUNARITY: f64 = 2.03;
const GAIN: f64 = 0.74;
const OCTAVES: f64 = 10.0;
/// How many of its cells an octave pushes the finer ones aside by, which curls them.
const WARP: f64 = 0.08;
/// The pattern rises by this many standard deviations from no clouds to all.
const CLOUD_RANGE: f64 = 4.5;
/// The clouds thicken over this many standard deviations of the pattern. The thickest give back this part of the light.
const CLOUD_EDGE: f64 = 1.5;
const CLOUD_ALBEDO: f64 = 0.75;
/// How much their slopes vary that, in each octave.
const RELIEF: f64 = 0.14;

/// The most texels that one standard deviation of a footprint may span.
const MAX_ANISOTROPY: f64 = 8.0;
/// A footprint is foreshortened no more than at this μ.
const MIN_MU: f64 = 0.1;

/// The inner disk, as it lights planets.
#[derive(Clone, Copy)]
pub struct DiskLight {
    pub color: Linear,
    /// The temperature of the blackbody that it is shifted as.
    pub kelvin: f64,
    /// That of its hottest ring.
    pub radius: f64,
}

pub struct PlanetShader {
    planet: Planet,
    texture: Option<Arc<Texture>>,
    /// Toward the lamp, and the sine of that one's angular radius.
    to_light: [f64; 3],
    light_sine: f64,
    daylight: [f64; 3],
    rgb_shift: RgbShift,
    /// Takes a normal to the frame of its map, which is a panorama's as seen from outside.
    map_from_normal: [[f64; 3]; 3],
}

record! {
    /// What is summed over the ground that a beam covers.
    struct GroundIntegral<V> {
        coverage: V,
        point: Vector<V, 2>,
        irradiance: V,
        /// The part of that light which has come a long way through the air.
        dawn_irradiance: V,
        haze: V,
    }
}

impl PlanetShader {
    pub fn new(
        object: &Object,
        planet: &Planet,
        lamp: Option<DiskLight>,
        stage: &ShadingContext,
    ) -> Self {
        let DiskLight { color, kelvin, radius } =
            lamp.unwrap_or(DiskLight { color: Linear::NONE, kelvin: 0.0, radius: 1.0 });
        let (nearness, (sin, cos)) = (radius / object.r, planet.yaw.sin_cos());
        Self {
            planet: planet.clone(),
            texture: planet.texture.as_ref().and_then(|(key, _)| stage.texture(key)).cloned(),
            to_light: (-direction(object.theta, Degrees(0.0))).into(),
            light_sine: (LIGHT_SIZE * nearness).min(1.0),
            daylight: (color.color() * ((DAYLIGHT * nearness).min(1.0) * object.brightness)).0,
            rgb_shift: RgbShift::at_temperature(kelvin, stage.shift_model),
            map_from_normal: [[cos, sin, 0.0], [sin, -cos, 0.0], [0.0, 0.0, 1.0]],
        }
    }

    /// The light on level ground, where the middle of the lamp has this sine of elevation.
    #[inline(always)]
    fn irradiance<V: Real>(&self, sine: V) -> V {
        let risen = (sine + self.light_sine).clamped(0.0, 2.0 * self.light_sine);
        (risen.square() * (0.25 / self.light_sine)).max(sine)
    }

    /// How much of the air over the same place is lit.
    #[inline(always)]
    fn twilight<V: Real>(&self, sine: V) -> V {
        smoothstep(sine * (0.5 / (TWILIGHT * self.light_sine + TWILIGHT_EXTRA)) + 0.5)
    }

    /// The mean color of the ground and the clouds around a point, over a beam's footprint there.
    #[inline(always)]
    fn albedo<V: Real>(
        &self,
        glimpse: &SphereHit<V>,
        point: Vector<V, 2>,
        live: V::Mask,
    ) -> Vector<V> {
        let plane @ [first, second] = SphereHit::plane_axes(glimpse.direction);
        let (normal, mu) = glimpse.normal(plane, point);
        let on_ball = inlined!(|step: Vector<V, 2>| {
            let rise = point.dot(step) / mu.at_least(MIN_MU);
            (first * step[0] + second * step[1] + glimpse.direction * rise)
                .transformed(&self.map_from_normal)
        });
        let ([along, across], place) =
            (glimpse.section.sigma_axes(), normal.transformed(&self.map_from_normal));
        let (axes, mut albedo) =
            ([on_ball(along), on_ball(across)], Vector::splat(mu, self.planet.color.color().0));
        if let Some(texture) = &self.texture {
            let footprint = Footprint::on_sphere(place, axes, None, mu.splat(MAX_ANISOTROPY));
            let Vector([red, green, blue, _]) = texture.sample(&footprint, live);
            albedo = albedo * Vector([red, green, blue]);
        }
        if self.planet.clouds > 0.0 {
            let [cloudiness, relief] =
                self.clouds(place, axes[0].length_squared() + axes[1].length_squared(), live);
            albedo =
                albedo.mix(Vector::filled(math::exp(relief * RELIEF) * CLOUD_ALBEDO), cloudiness);
        }
        albedo
    }

    /// How much of the ground is hidden under a footprint with this variance, and the slope of the clouds there.
    #[inline(always)]
    fn clouds<V: Real>(&self, place: Vector<V>, variance: V, live: V::Mask) -> [V; 2] {
        // The noise must repeat along one axis, and this many cells are more than any octave has.
        const PERIOD: f64 = 8192.0;
        let zero = variance.zero();
        let seed = hash(
            zero.splat((self.planet.seed >> 16).into()).to_int() * KEY_MULTIPLIERS[0]
                + zero.splat((self.planet.seed & 0xffff).into()).to_int(),
        );
        let mut cells =
            place * Vector::splat(zero, [1.0, 1.0, BANDING].map(|factor| factor * CLOUD_CELLS));
        let (mut blur, mut strength) =
            (variance * (BANDING * CLOUD_CELLS.powi(2)), zero + (1.0 - GAIN * GAIN).sqrt());
        let (mut octave, mut sum, mut lost, mut slope) = (zero, zero, zero.one(), zero);
        repeat!(while live & octave.below(OCTAVES) & lowpass_gain(blur).above(0.0) => [octave, cells, blur, strength, sum, lost, slope] {
            let within = [(cells[0] + 0.5 * PERIOD) * (1.0 / PERIOD), cells[1]];
            let grain = gradient_noise(seed + octave.to_int() * KEY_MULTIPLIERS[1], cells[2], [within; 2], zero + PERIOD);
            let weight = lowpass_gain(blur) * strength;
            (sum, lost) = (grain.value.mul_add(weight, sum), lost - weight.square());
            slope = grain.slope.mul_add(lowpass_gain(blur), slope);
            // Each octave's lattice is also turned against the last.
            let Vector([x, y, z]) = cells.add_scaled(Vector([grain.secondary, grain.value, zero]), zero + WARP);
            cells = Vector([x * 0.8 - y * 0.6, x * 0.6 + y * 0.8, z + math::INVERSE_GOLDEN_RATIO]) * (zero + LACUNARITY);
            (octave, blur, strength) = (octave + 1.0, blur * LACUNARITY.powi(2), strength * GAIN);
        });
        // A smoothstep has about the variance of a Gaussian that is 0.22 as wide.
        let width = (lost.at_least(0.0) * 0.22f64.powi(-2) + CLOUD_EDGE.powi(2)).sqrt();
        [smoothstep((sum + (self.planet.clouds - 0.5) * CLOUD_RANGE) / width + 0.5), slope]
    }

    /// The mean of the air's profile across the limb, which is 1 at its greatest.
    #[inline(always)]
    fn atmosphere_profile<V: Real>(&self, aperture: &BeamSection<V>, live: V::Mask) -> V {
        let (scale, radius) = (self.planet.atmosphere, aperture.center.length());
        let height = (radius - 1.0) * (1.0 / scale);
        let sharp = (math::exp(-height.max(height * -INWARD_FALLOFF)) - (-ATMOSPHERE_CUTOFF).exp())
            .at_least(0.0);
        let (outward, [along, across]) = (aperture.center.normalized(), aperture.sigma_axes());
        let width = Vector([along.dot(outward), across.dot(outward)])
            .length()
            .max(aperture.size() * (-radius + 0.5));
        let (blurred, mut ring) = (smoothstep(width * (2.0 / scale) - 0.4), radius.zero());
        repeat!(for rim in (ring + 2.0).zero_unless(live & blurred.above(0.0)) => [ring] {
            let radius = (rim * (BLURRED_RING[1] - BLURRED_RING[0]) + BLURRED_RING[0]) * scale + 1.0;
            ring = aperture.integral(radius, [aperture.strip_count().at_least(2.0), rim.one()], inlined!(|_| rim.one())) - ring;
        });
        sharp.mix(
            ring.at_least(0.0)
                * ((1.0 + 1.0 / INWARD_FALLOFF) / (BLURRED_RING[1] - BLURRED_RING[0])),
            blurred,
        )
    }

    /// The glow of the air along the limb, in daylights.
    #[inline(always)]
    fn halo<V: Real>(&self, glimpse: &SphereHit<V>, live: V::Mask) -> Vector<V> {
        let (aperture, [first, second]) =
            (glimpse.section, SphereHit::plane_axes(glimpse.direction));
        let sunward = Vector::splat(glimpse.shift, self.to_light);
        // A beam that takes in all of the limb has the mean of it.
        let resolved = smoothstep(-aperture.size() + 1.0);
        let outward = aperture.center.normalized() * resolved;
        let sine = (first * outward[0] + second * outward[1]).dot(sunward);
        let law = (glimpse.direction.dot(sunward) * (-2.0 * ASYMMETRY)
            + (1.0 + ASYMMETRY * ASYMMETRY))
            .sqrt()
            .recip()
            * (1.0 - ASYMMETRY);
        let lit = self.twilight(sine);
        let low =
            smoothstep((-aperture.center.length() + 1.0) * (0.6 / self.planet.atmosphere) + 0.8);
        let low =
            low.mix(low.splat(0.5), smoothstep(aperture.size() * (0.3 / self.planet.atmosphere)));
        let color = Vector::splat(lit, self.planet.atmosphere_color.color().0)
            .mix(Vector::splat(lit, DUSK_COLOR), low * law);
        color
            * (lit
                * (law * law * law * HALO_FORWARD + HALO_ISOTROPIC)
                * self.atmosphere_profile(&aperture, live))
    }
}

impl ObjectShader for PlanetShader {
    #[inline(always)]
    fn radiance<V: Real>(&self, glimpse: &SphereHit<V>, live: V::Mask) -> Radiance<V> {
        let (SphereHit { section, shift: g, .. }, plane) =
            (*glimpse, SphereHit::plane_axes(glimpse.direction));
        let sample = inlined!(|point: Vector<V, 2>| {
            let (normal, mu) = glimpse.normal(plane, point);
            let (sine, slant) = (normal.dot(Vector::splat(g, self.to_light)), -mu + 1.0);
            let irradiance = self.irradiance(sine);
            GroundIntegral {
                coverage: g.one(),
                point,
                irradiance,
                dawn_irradiance: irradiance * smoothstep(sine * (-1.0 / DAWN_END) + 1.0),
                haze: self.twilight(sine) * slant.square() * slant,
            }
        });
        let ground =
            section.integral(g.one(), [section.strip_count().zero_unless(live); 2], sample);
        let (mut light, is_on) = (Vector::filled(g.zero()), live & ground.coverage.above(1e-20));
        let mut lit = Vector::filled(ground.irradiance)
            .add_scaled(Vector::splat(g, NIGHT_AMBIENT), ground.coverage);
        if self.planet.atmosphere > 0.0 {
            lit = lit.add_scaled(
                Vector::splat(g, DAWN_TINT.map(|part| part - 1.0)),
                ground.dawn_irradiance,
            );
        }
        when!(is_on => [light] {
            light = self.albedo(glimpse, ground.point * ground.coverage.at_least(1e-20).recip(), is_on) * lit;
        });
        if self.planet.atmosphere > 0.0 {
            light = light.add_scaled(
                Vector::splat(g, self.planet.atmosphere_color.color().0),
                ground.haze * HAZE,
            );
            let lowest = 1.0 - self.planet.atmosphere * ATMOSPHERE_CUTOFF / INWARD_FALLOFF;
            let is_at_limb = live & (section.center.length() + section.size()).above(lowest);
            when!(is_at_limb => [light] { light = light + self.halo(glimpse, is_at_limb) });
        }
        let color = light * Vector::splat(g, self.daylight) * self.rgb_shift.factor(g);
        Radiance { color, intensity: g.zero(), opacity: ground.coverage }
    }
}
