//! The shader of a planet: diffuse ground and procedural clouds, in an atmosphere that scatters forward.
//!
//! The inner accretion disk lights it as one distant area light in the hole's direction, with no lensing or shadows.
//! Radiance is in units of *daylight*: that of white ground that faces the light. Lengths are in the planet's radii,
//! and the *limb* is its silhouette. The *halo* is the atmosphere's glow there, and the *map* is the ground's texture.
//! None of this is physical, and all the numbers are chosen by eye.
//!
//! A *beam* is a ray with its pixel's footprint. Its *section* is that footprint in the plane through the planet's
//! center that faces the ray. The section's `size` bounds its radius, and its `integral` sums over the part within a
//! circle, on a grid of strips and cells. A hit's `direction` points away from the camera, and its `shift` is g, the
//! observed over the emitted frequency.
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, `live` masks the lanes in
//! use, `splat` broadcasts a constant, `record!` declares a struct of `V`s, `inlined!` forces a closure inline, and
//! `when!` and `repeat!` are a masked `if` and loop that assign the listed variables.

use std::sync::Arc;

use super::shader::ObjectShader;
use super::{BeamSection, Object, Planet, SphereHit};
use crate::angle::{Degrees, direction};
use crate::color::Linear;
use crate::kernel::math::{self, smoothstep};
use crate::kernel::random::{KEY_MULTIPLIERS, hash};
use crate::kernel::{Bundle as _, Real, Vector, inlined, record, repeat, when};
use crate::matter::noise::{gradient_noise, lowpass_gain};
use crate::matter::{Radiance, ShadingContext};
use crate::spectrum::RgbShift;
use crate::texture::{Footprint, Texture};

/// Daylight is the light's radiance times this, times the light's radius over the planet's distance, and at most that
/// radiance. A real disk would leave a planet too dark to see beside it.
const DAYLIGHT: f64 = 2.5;
/// The light's apparent radius, in radii of the disk's hottest part. It softens the terminator.
const LIGHT_SIZE: f64 = 4.0;
/// The ambient light on the night side, in daylights.
const NIGHT_AMBIENT: [f64; 3] = [0.004, 0.008, 0.02];

/// The atmosphere is cut off at this many scale heights.
pub const ATMOSPHERE_CUTOFF: f64 = 7.0;
/// The halo falls off this many times faster inside the limb than outside it.
const INWARD_FALLOFF: f64 = 1.6;
/// Where a beam cannot resolve the halo, a uniform ring of the same flux between these scale heights stands for it.
const BLURRED_RING: [f64; 2] = [-0.8, 1.4];
/// The halo's radiance at the limb when it is lit from any side, in daylights.
const HALO_ISOTROPIC: f64 = 0.5;
/// The radiance that the halo gains when it is lit from straight behind.
const HALO_FORWARD: f64 = 3.0;
/// The asymmetry of the Henyey–Greenstein phase function for that forward scattering.
const ASYMMETRY: f64 = 0.55;
/// The atmosphere is lit until the light's center is this fraction of its angular radius under the horizon.
const TWILIGHT: f64 = 0.7;
/// What is added to the sine of [`TWILIGHT`]'s angle.
const TWILIGHT_EXTRA: f64 = 0.1;
/// The color of the low atmosphere when it is lit from behind, whatever its own color.
const DUSK_COLOR: [f64; 3] = [1.5, 0.55, 0.16];
/// The tint of a low light on the ground, if there is an atmosphere.
const DAWN_TINT: [f64; 3] = [1.7, 1.1, 0.6];
/// The sine of the light's elevation at which that tint has faded away.
const DAWN_END: f64 = 0.5;
/// The radiance of the haze over the ground at the limb, in daylights.
const HAZE: f64 = 0.6;

/// The cells per planet's radius in the first octave of the clouds' noise.
const CLOUD_CELLS: f64 = 2.8;
/// The factor on that frequency from pole to pole, which draws the clouds into bands.
const BANDING: f64 = 1.4;
/// The ratio of each octave's frequency to the one before.
const LACUNARITY: f64 = 2.03;
/// The ratio of each octave's amplitude to the one before.
const GAIN: f64 = 0.74;
const OCTAVES: f64 = 10.0;
/// The domain warp, which curls the clouds: how far each octave displaces finer ones, in its own cells.
const WARP: f64 = 0.08;
/// The noise's threshold moves by this many standard deviations from no clouds to full cover.
const CLOUD_RANGE: f64 = 4.5;
/// The clouds go from clear to opaque over this many standard deviations of the noise.
const CLOUD_EDGE: f64 = 1.5;
/// The albedo of opaque clouds.
const CLOUD_ALBEDO: f64 = 0.75;
/// How much each octave's slope changes the logarithm of that albedo.
const RELIEF: f64 = 0.14;

/// The most texels that one standard deviation of a footprint may span.
const MAX_ANISOTROPY: f64 = 8.0;
/// The least cosine of the viewing angle by which a footprint is foreshortened.
const MIN_MU: f64 = 0.1;

/// The inner disk, as the light source of planets.
#[derive(Clone, Copy)]
pub struct DiskLight {
    /// The disk's peak radiance.
    pub color: Linear,
    /// The temperature of the blackbody whose frequency shift the light follows.
    pub kelvin: f64,
    /// The radius at which the disk is hottest, in units of the hole's mass M.
    pub radius: f64,
}

/// One planet's shader, for one frame.
pub struct PlanetShader {
    planet: Planet,
    texture: Option<Arc<Texture>>,
    /// The unit vector toward the light, in coordinates that have the planet at φ = 0.
    to_light: [f64; 3],
    /// The sine of the light's angular radius.
    light_sine: f64,
    /// The RGB radiance of one daylight.
    daylight: [f64; 3],
    /// The factor on each channel, as a function of g.
    rgb_shift: RgbShift,
    /// The matrix from a normal to the map's axes. It mirrors, since a map is a panorama that is seen from outside.
    map_from_normal: [[f64; 3]; 3],
}

record! {
    /// The quantities that are integrated, with the pixel filter, over the ground that a beam covers.
    struct GroundIntegral<V> {
        /// The integral of 1: the fraction of the beam that is on the planet.
        coverage: V,
        /// The position in the section's plane. Divided by `coverage`, it is the centroid.
        point: Vector<V, 2>,
        irradiance: V,
        /// The part of the irradiance that comes from a low light, and so takes [`DAWN_TINT`].
        dawn_irradiance: V,
        /// The lit atmosphere in front of the ground, which grows toward the limb.
        haze: V,
    }
}

impl PlanetShader {
    pub fn new(
        object: &Object,
        planet: &Planet,
        light_source: Option<DiskLight>,
        context: &ShadingContext,
    ) -> Self {
        let DiskLight { color, kelvin, radius } =
            light_source.unwrap_or(DiskLight { color: Linear::NONE, kelvin: 0.0, radius: 1.0 });
        let (radius_over_distance, (sin, cos)) = (radius / object.r, planet.yaw.sin_cos());
        Self {
            planet: planet.clone(),
            texture: planet.texture.as_ref().and_then(|(key, _)| context.texture(key)).cloned(),
            to_light: (-direction(object.theta, Degrees(0.0))).into(),
            light_sine: (LIGHT_SIZE * radius_over_distance).min(1.0),
            daylight: (color.color()
                * ((DAYLIGHT * radius_over_distance).min(1.0) * object.brightness))
                .0,
            rgb_shift: RgbShift::at_temperature(kelvin, context.shift_model),
            map_from_normal: [[cos, sin, 0.0], [sin, -cos, 0.0], [0.0, 0.0, 1.0]],
        }
    }

    /// The irradiance on the ground, given the elevation of the light's center. It is Lambert's law, rounded off where
    /// the light is partly under the horizon.
    #[inline(always)]
    fn irradiance<V: Real>(&self, sin_elevation: V) -> V {
        let risen = (sin_elevation + self.light_sine).clamped(0.0, 2.0 * self.light_sine);
        (risen.square() * (0.25 / self.light_sine)).max(sin_elevation)
    }

    /// The fraction of the atmosphere that is lit, over ground where the light has this elevation.
    #[inline(always)]
    fn twilight<V: Real>(&self, sin_elevation: V) -> V {
        smoothstep(sin_elevation * (0.5 / (TWILIGHT * self.light_sine + TWILIGHT_EXTRA)) + 0.5)
    }

    /// The albedo of the ground and the clouds at a `point` of the section's plane, filtered over the beam's footprint,
    /// whose `sigma_axes` are one standard deviation long.
    #[inline(always)]
    fn albedo<V: Real>(&self, hit: &SphereHit<V>, point: Vector<V, 2>, live: V::Mask) -> Vector<V> {
        let plane @ [first, second] = SphereHit::plane_axes(hit.direction);
        let (normal, mu) = hit.normal(plane, point);
        let on_sphere = inlined!(|step: Vector<V, 2>| {
            let depth_change = point.dot(step) / mu.at_least(MIN_MU);
            (first * step[0] + second * step[1] + hit.direction * depth_change)
                .transformed(&self.map_from_normal)
        });
        let ([along, across], map_normal) =
            (hit.section.sigma_axes(), normal.transformed(&self.map_from_normal));
        let (axes, mut albedo) =
            ([on_sphere(along), on_sphere(across)], Vector::splat(mu, self.planet.color.color().0));
        if let Some(texture) = &self.texture {
            let motion = None;
            let footprint =
                Footprint::on_sphere(map_normal, axes, motion, mu.splat(MAX_ANISOTROPY));
            let Vector([red, green, blue, _]) = texture.sample(&footprint, live);
            albedo = albedo * Vector([red, green, blue]);
        }
        if self.planet.clouds > 0.0 {
            let [cloudiness, slope] =
                self.clouds(map_normal, axes[0].length_squared() + axes[1].length_squared(), live);
            albedo =
                albedo.mix(Vector::filled(math::exp(slope * RELIEF) * CLOUD_ALBEDO), cloudiness);
        }
        albedo
    }

    /// The clouds' opacity and their slope at a unit normal in the map's axes, under a footprint with this variance.
    /// `lowpass_gain` fades out the octaves that are too fine for it.
    #[inline(always)]
    fn clouds<V: Real>(&self, normal: Vector<V>, variance: V, live: V::Mask) -> [V; 2] {
        // The noise is periodic along one axis. This many cells are more than any octave spans.
        const PERIOD: f64 = 8192.0;
        let zero = variance.zero();
        let seed = hash(
            zero.splat((self.planet.seed >> 16).into()).to_int() * KEY_MULTIPLIERS[0]
                + zero.splat((self.planet.seed & 0xffff).into()).to_int(),
        );
        let mut position =
            normal * Vector::splat(zero, [1.0, 1.0, BANDING].map(|factor| factor * CLOUD_CELLS));
        let (mut cell_variance, mut amplitude) =
            (variance * (BANDING * CLOUD_CELLS.powi(2)), zero + (1.0 - GAIN * GAIN).sqrt());
        let (mut octave, mut sum, mut unresolved_variance, mut slope) =
            (zero, zero, zero.one(), zero);
        repeat!(while live & octave.below(OCTAVES) & lowpass_gain(cell_variance).above(0.0)
            => [octave, position, cell_variance, amplitude, sum, unresolved_variance, slope]
        {
            // The noise takes y in periods, and a (y, z) for each of the two lattice planes around its x.
            let yz = [(position[0] + 0.5 * PERIOD) * (1.0 / PERIOD), position[1]];
            let octave_seed = seed + octave.to_int() * KEY_MULTIPLIERS[1];
            let noise = gradient_noise(octave_seed, position[2], [yz; 2], zero + PERIOD);
            let weight = lowpass_gain(cell_variance) * amplitude;
            (sum, unresolved_variance) = (noise.value.mul_add(weight, sum), unresolved_variance - weight.square());
            slope = noise.slope.mul_add(lowpass_gain(cell_variance), slope);
            // Warp the position by two uncorrelated channels, and rotate the next octave's lattice against this one's.
            let Vector([x, y, z]) = position.add_scaled(Vector([noise.secondary, noise.value, zero]), zero + WARP);
            let rotated = Vector([x * 0.8 - y * 0.6, x * 0.6 + y * 0.8, z + math::INVERSE_GOLDEN_RATIO]);
            position = rotated * (zero + LACUNARITY);
            (octave, cell_variance, amplitude) = (octave + 1.0, cell_variance * LACUNARITY.powi(2), amplitude * GAIN);
        });
        // Unresolved variance softens the threshold. A smoothstep of width 1 matches a standard deviation of about
        // 0.22.
        let width =
            (unresolved_variance.at_least(0.0) * 0.22f64.powi(-2) + CLOUD_EDGE.powi(2)).sqrt();
        [smoothstep((sum + (self.planet.clouds - 0.5) * CLOUD_RANGE) / width + 0.5), slope]
    }

    /// The halo's radial profile across the limb, which peaks at 1, filtered over a beam's section.
    #[inline(always)]
    fn atmosphere_profile<V: Real>(&self, section: &BeamSection<V>, live: V::Mask) -> V {
        let (scale_height, radius) = (self.planet.atmosphere, section.center.length());
        let height = (radius - 1.0) * (1.0 / scale_height);
        let sharp = (math::exp(-height.max(height * -INWARD_FALLOFF)) - (-ATMOSPHERE_CUTOFF).exp())
            .at_least(0.0);
        let (outward, [along, across]) = (section.center.normalized(), section.sigma_axes());
        let width = Vector([along.dot(outward), across.dot(outward)])
            .length()
            .max(section.size() * (-radius + 0.5));
        let (ring_weight, mut ring) =
            (smoothstep(width * (2.0 / scale_height) - 0.4), radius.zero());
        // The ring's coverage is that of its outer circle less that of its inner.
        repeat!(for edge in (ring + 2.0).zero_unless(live & ring_weight.above(0.0)) => [ring] {
            let radius = (edge * (BLURRED_RING[1] - BLURRED_RING[0]) + BLURRED_RING[0]) * scale_height + 1.0;
            let strips_and_cells = [section.strip_count().at_least(2.0), edge.one()];
            ring = section.integral(radius, strips_and_cells, inlined!(|_| edge.one())) - ring;
        });
        sharp.mix(
            ring.at_least(0.0)
                * ((1.0 + 1.0 / INWARD_FALLOFF) / (BLURRED_RING[1] - BLURRED_RING[0])),
            ring_weight,
        )
    }

    /// The radiance that the atmosphere scatters along the limb, in daylights.
    #[inline(always)]
    fn halo<V: Real>(&self, hit: &SphereHit<V>, live: V::Mask) -> Vector<V> {
        let (section, [first, second]) = (hit.section, SphereHit::plane_axes(hit.direction));
        let to_light = Vector::splat(hit.shift, self.to_light);
        // A beam that spans the whole limb takes its mean.
        let resolved = smoothstep(-section.size() + 1.0);
        let outward = section.center.normalized() * resolved;
        let sin_elevation = (first * outward[0] + second * outward[1]).dot(to_light);
        // The cube root of the phase function, relative to its forward peak.
        let phase_cbrt = (hit.direction.dot(to_light) * (-2.0 * ASYMMETRY)
            + (1.0 + ASYMMETRY * ASYMMETRY))
            .sqrt()
            .recip()
            * (1.0 - ASYMMETRY);
        let lit = self.twilight(sin_elevation);
        let low_altitude =
            smoothstep((-section.center.length() + 1.0) * (0.6 / self.planet.atmosphere) + 0.8);
        let low_altitude = low_altitude.mix(
            low_altitude.splat(0.5),
            smoothstep(section.size() * (0.3 / self.planet.atmosphere)),
        );
        let color = Vector::splat(lit, self.planet.atmosphere_color.color().0)
            .mix(Vector::splat(lit, DUSK_COLOR), low_altitude * phase_cbrt);
        color
            * (lit
                * (phase_cbrt * phase_cbrt * phase_cbrt * HALO_FORWARD + HALO_ISOTROPIC)
                * self.atmosphere_profile(&section, live))
    }
}

impl ObjectShader for PlanetShader {
    #[inline(always)]
    fn radiance<V: Real>(&self, hit: &SphereHit<V>, live: V::Mask) -> Radiance<V> {
        let (SphereHit { section, shift: g, .. }, plane) =
            (*hit, SphereHit::plane_axes(hit.direction));
        let integrand = inlined!(|point: Vector<V, 2>| {
            let (normal, mu) = hit.normal(plane, point);
            let (sin_elevation, grazing) = (normal.dot(Vector::splat(g, self.to_light)), -mu + 1.0);
            let irradiance = self.irradiance(sin_elevation);
            GroundIntegral {
                coverage: g.one(),
                point,
                irradiance,
                dawn_irradiance: irradiance * smoothstep(sin_elevation * (-1.0 / DAWN_END) + 1.0),
                haze: self.twilight(sin_elevation) * grazing.square() * grazing,
            }
        });
        let (radius, strips_and_cells) = (g.one(), [section.strip_count().zero_unless(live); 2]);
        let ground = section.integral(radius, strips_and_cells, integrand);
        let (mut light, is_on_ground) =
            (Vector::filled(g.zero()), live & ground.coverage.above(1e-20));
        let mut illumination = Vector::filled(ground.irradiance)
            .add_scaled(Vector::splat(g, NIGHT_AMBIENT), ground.coverage);
        if self.planet.atmosphere > 0.0 {
            illumination = illumination.add_scaled(
                Vector::splat(g, DAWN_TINT.map(|part| part - 1.0)),
                ground.dawn_irradiance,
            );
        }
        when!(is_on_ground => [light] {
            let centroid = ground.point * ground.coverage.at_least(1e-20).recip();
            light = self.albedo(hit, centroid, is_on_ground) * illumination;
        });
        if self.planet.atmosphere > 0.0 {
            light = light.add_scaled(
                Vector::splat(g, self.planet.atmosphere_color.color().0),
                ground.haze * HAZE,
            );
            let halo_start = 1.0 - self.planet.atmosphere * ATMOSPHERE_CUTOFF / INWARD_FALLOFF;
            let is_at_limb = live & (section.center.length() + section.size()).above(halo_start);
            when!(is_at_limb => [light] { light = light + self.halo(hit, is_at_limb) });
        }
        let color = light * Vector::splat(g, self.daylight) * self.rgb_shift.factor(g);
        // `intensity` is for a telescope's frequency, at which planets emit nothing.
        Radiance { color, intensity: g.zero(), opacity: ground.coverage }
    }
}
