//! Spherical objects, which are planets and nearby stars: where they are seen, how bright they are, and what they hide.
//!
//! Expected values are a quadrature of the Einstein ring, closed forms (solid angle, Eddington's limb darkening,
//! Lambert's sphere), supersampled and brute-force blurred renders, and the ray tracer GYOTO.

use std::f64::consts::{PI, TAU};

use kerr_render::assets::Assets;
use kerr_render::color::Linear;
use kerr_render::render::{Layers, Options, Renderer};
use kerr_render::scene::Scene;
use kerr_render::shade::Blackbody;
use kerr_render::trace::Fate;

use crate::compare::{Limit, Reference};
use crate::support::*;

const STAR: &str = "object.1.kind=star";
/// Settings with every kind of object, in front of the disk and behind it.
pub const CROWD: &str = "black_hole.spin=0.9 camera.theta=80 camera.fov=50 disk.outer=16 \
    object=[{kind='star',r=22,theta=95,phi=175,temperature=9000},{r=36,phi=15,radius=3,clouds=0.5},\
    {r=24,theta=70,phi=-110,radius=3,atmosphere=0},{r=9,phi=-50,radius=1.5},\
    {kind='star',r=12,theta=50,phi=100,motion='orbit',radius=0.02,brightness=200}]";

fn light(settings: &str) -> Vec<f64> {
    luminance(&render_light(&format!("{RAW_LIGHT} {settings}")))
}

/// Renders a scene's layers (AOVs).
fn layers(scene: &Scene) -> Layers {
    let renderer = Renderer::new(scene, &Assets::load(&scene.look).unwrap()).on(&DEVICE);
    renderer.with(Options { layers: true, ..Options::default() }).render().unwrap().layers.unwrap()
}

/// The azimuth that a ray of impact parameter `b` sweeps without spin, from its turning point out to the radius `r`.
/// It is the midpoint rule in u = 1/r, with a substitution that removes the turning point's singularity.
fn sweep(b: f64, r: f64) -> f64 {
    let potential = |u: f64| 1.0 / (b * b) - u * u + 2.0 * u.powi(3);
    let turning = 2.0 * b / 3f64.sqrt() * ((-27f64.sqrt() / b).acos() / 3.0).cos();
    let span = 1.0 / turning - 1.0 / r;
    let term = |t: f64| 2.0 * span * t / potential(1.0 / turning - span * t * t).sqrt();
    (0..2000).map(|step| term((f64::from(step) + 0.5) / 2000.0) / 2000.0).sum()
}

#[test]
fn an_einstein_ring_has_the_radius_and_the_flux_of_a_quadrature() {
    let (camera, star, side) = (50.0, 20.0, 400);
    let total_sweep = |b: f64| sweep(b, camera) + sweep(b, star);
    // The ring's rays sweep half a turn. Their impact parameter is found by bisection.
    let b = (0..60).fold([5.3, 20.0], |[low, high]: [f64; 2], _| {
        if total_sweep(low.midpoint(high)) > PI {
            [low.midpoint(high), high]
        } else {
            [low, low.midpoint(high)]
        }
    })[0];
    let focal = side as f64 / 2.0 / 15f64.to_radians().tan();
    let image_radius = |b: f64| (b * (1.0 - 2.0 / camera).sqrt() / camera).asin().tan() * focal;
    // A ray misses the star's center by r Δφ, times the cosine of its angle to the radius there.
    let slant = (1.0 / star / (1.0 / (b * b) - star.powi(-2) + 2.0 * star.powi(-3)).sqrt()).atan();
    let miss_per_pixel = star * slant.cos() * (total_sweep(b - 1e-3) - total_sweep(b + 1e-3))
        / (image_radius(b + 1e-3) - image_radius(b - 1e-3));
    for radius in [0.2, 0.002] {
        let light = light(&format!(
            "{STAR} object.1.r={star} object.1.phi=180 object.1.radius={radius} camera.r={camera} camera.theta=90 \
             camera.fov=30 render.width={side} render.height={side} render.shifts=none"
        ));
        let (mut sectors, mut moment) = ([0.0; 12], 0.0);
        for (index, light) in light.iter().enumerate() {
            let [x, y] = [index % side, index / side].map(|at| at as f64 + 0.5 - side as f64 / 2.0);
            if (x.hypot(y) - image_radius(b)).abs() < 20.0 {
                sectors[((y.atan2(x) / TAU + 0.5) * 12.0) as usize] += light;
                moment += light * x.hypot(y);
            }
        }
        let flux: f64 = sectors.iter().sum();
        assert_within(
            "an Einstein ring's radius, in pixels",
            moment / flux - image_radius(b),
            0.05,
        );
        // Eddington's limb darkening is 1/2 + 3μ/4 of the mean, and the mean of μ along a diameter is π/4.
        let expected =
            TAU * image_radius(b) * 2.0 * radius / miss_per_pixel * (0.5 + 0.75 * PI / 4.0);
        assert_within("an Einstein ring's flux", flux / expected - 1.0, 0.02);
        assert_within("its evenness", relative_spread(&sectors), 0.04);
    }
}

#[test]
fn a_star_keeps_its_flux_at_any_size_and_wherever_it_is_in_a_pixel() {
    let mut errors = Vec::new();
    for (radius, samples, theta) in [2.0, 0.3, 0.1, 0.03, 1e-3].into_iter().flat_map(|radius| {
        // The last three put the shadow's edge behind the star, where pixels are supersampled adaptively.
        [("auto", 90.0), ("1", 90.0), ("5", 90.0), ("auto", 88.85), ("auto", 88.6), ("auto", 89.1)]
            .map(|(samples, theta)| (radius, samples, theta))
    }) {
        for step in 0..5 {
            let light = light(&format!(
                "{STAR} object.1.r=50 object.1.theta={theta} object.1.radius={radius} render.tracer=flat camera.r=100 \
                 camera.theta=90 camera.fov=12 camera.yaw={} camera.pitch={} render.width=64 render.height=64 render.samples={samples}",
                0.04 * f64::from(step),
                0.07 * f64::from(step)
            ));
            let pixels = (radius / 50f64).asin().tan() * 32.0 / 6f64.to_radians().tan();
            errors.push((light.iter().sum::<f64>() / (PI * pixels * pixels) - 1.0).abs());
        }
    }
    assert_within("a star's flux, from 12 pixels in radius to 0.006", max_of(errors), 0.02);
}

#[test]
fn a_star_is_a_blackbody_at_its_shifted_temperature_and_darker_toward_its_limb() {
    // Seen along the axis, a circular orbit without spin has g = √(1 − 3/r).
    let scene = scene(&format!(
        "{RAW_LIGHT} {STAR} object.1.r=12 object.1.motion=orbit object.1.temperature=7000 camera.projection=distant \
         camera.theta=0 camera.field=32 render.width=400 render.height=400"
    ));
    let (picture, g) = (render_picture(&scene), 0.75f64.sqrt());
    let brightest = picture
        .light
        .values()
        .iter()
        .max_by(|a, b| a.luminance().total_cmp(&b.luminance()))
        .unwrap();
    let seen = Blackbody::new(7000.0 * g as f32);
    // By Eddington's limb darkening, the center has 5/4 of the mean radiance.
    let expected = seen.color() * (1.25 * seen.luminance_over(Blackbody::new(7000.0)));
    assert_within(
        "a star's middle",
        max_of(
            (0..3).map(|channel| f64::from(brightest.0[channel] / expected.0[channel] - 1.0).abs()),
        ),
        0.01,
    );
}

#[test]
fn a_planets_phases_are_those_of_a_lambertian_sphere() {
    // From so far out the small disk is a point light. Seen from θ = 90, the phase angle is 180° less the azimuth.
    let flux = |phase: f64| {
        let light = light(&format!(
            "{SMOOTH_DISK} disk.inner=2.1 disk.outer=2.2 disk.profile=uniform object.1.r=1000 object.1.phi={} object.1.radius=30 \
             object.1.atmosphere=0 render.tracer=flat camera.projection=distant camera.theta=90 camera.field=2200 \
             render.width=440 render.height=20",
            180.0 - phase
        ));
        light.iter().sum::<f64>()
    };
    let lambert = |phase: f64| {
        (phase.to_radians().sin() + (PI - phase.to_radians()) * phase.to_radians().cos()) / PI
    };
    // The night side has a little ambient light, which is the same at every phase, so the new phase is subtracted.
    let [gibbous, half, crescent, new] = [30.0, 90.0, 130.0, 175.0].map(flux);
    for (phase, found) in [(90.0, half), (130.0, crescent)] {
        let expected = (lambert(phase) - lambert(175.0)) / (lambert(30.0) - lambert(175.0));
        assert_within("a planet's phase", (found - new) / (gibbous - new) / expected - 1.0, 0.02);
    }
}

#[test]
fn a_backlit_planet_has_a_bright_limb_whose_flux_is_the_same_at_any_resolution() {
    let planet = |width: usize, more: &str| {
        let settings = "camera.r=80 camera.theta=60 camera.fov=6 object.1.r=50 object.1.theta=60 disk.outer=12";
        layers(&scene(&format!(
            "{RAW_LIGHT} {settings} render.width={width} render.height={width} {more}"
        )))
        .passes
    };
    let flux = |width: usize| {
        planet(width, "")
            .values()
            .iter()
            .map(|passes| f64::from(passes.objects.luminance()))
            .sum::<f64>()
            / (width * width) as f64
    };
    assert_within(
        "a backlit planet's flux, from 300 pixels across to one",
        relative_spread(&[480, 120, 30, 8, 2].map(flux)),
        Limit::SideBySide.value(),
    );
    let brightest = |more: &str| {
        max_of(planet(480, more).row(240).iter().map(|passes| passes.objects.luminance().into()))
    };
    assert!(brightest("") > 20.0 * brightest("object.1.atmosphere=0"));
}

#[test]
fn a_planets_map_is_not_mirrored_and_its_center_faces_the_hole() {
    let folder = ScratchFolder::new();
    let color = |x: u32, y: u32| {
        [[0, 0, 0], [255, 0, 0], [0, 255, 0], [0, 0, 0]][x as usize / 16]
            .map(|code| if y < 16 { code } else { code / 4 })
    };
    image::RgbImage::from_fn(64, 32, |x, y| color(x, y).into())
        .save(folder.path("map.png"))
        .unwrap();
    let view = |more: &str| {
        render_light(&format!(
            "{RAW_LIGHT} disk.outer=8 object.1.r=40 object.1.radius=5 object.1.atmosphere=0 object.1.texture={} camera.r=20 \
             camera.theta=90 camera.yaw=180 camera.fov=40 render.width=40 render.height=40 {more}",
            folder.path("map.png").display()
        ))
    };
    let (light, is_red) = (view(""), |Linear([red, green, ..]): Linear| red > 10.0 * green);
    assert!(is_red(light.row(14)[14]) && !is_red(light.row(14)[25]));
    assert!(light.row(14)[14].luminance() > 5.0 * light.row(25)[14].luminance());
    // A positive yaw turns it eastward, which brings the west of its map to the center.
    assert!(is_red(view("object.1.yaw=45").row(14)[23]));
}

#[test]
fn objects_hide_and_are_hidden_by_the_gas_and_one_another() {
    for thickness in [0.0, 0.02] {
        // The center pixel's passes and fate. A fate's first channel is 2 for the disk and 3 for an object.
        let center_pixel = |objects: &str| {
            let view = "camera.r=100 camera.theta=0 camera.phi=0 camera.pitch=-7.2 camera.fov=0.2 render.width=9 render.height=9";
            let settings = format!(
                "{RAW_LIGHT} {SMOOTH_DISK} {view} disk.outer=30 disk.thickness={thickness} object=[{objects}]"
            );
            let layers = layers(&scene(&settings));
            (layers.passes.row(4)[4], layers.fates.row(4)[4])
        };
        let [above, below] =
            [65, 115].map(|theta| format!("{{kind='star',r=13,theta={theta},radius=2.5}}"));
        let (alone, _) = center_pixel("");
        let (passes, fate) = center_pixel(&above);
        assert!(
            passes.object_matte() > 0.999
                && passes.disk.luminance() < 1e-4
                && fate.channels()[0] == 3.0,
            "{passes:?}"
        );
        let (passes, fate) = center_pixel(&below);
        assert!(passes.object_matte() < 0.01 && fate.channels()[0] == 2.0, "{passes:?}");
        assert_within(
            "gas in front of a star",
            f64::from(passes.disk.luminance() / alone.disk.luminance() - 1.0),
            0.01,
        );
        let (passes, fate) =
            center_pixel(&format!("{above},{{r=15,theta=48,radius=2,atmosphere=0}}"));
        assert!(
            passes.objects.luminance() < 0.1 && matches!(fate, Fate::Object { index: 1, .. }),
            "{passes:?}"
        );
    }
}

#[test]
fn a_picture_of_objects_is_close_to_its_supersampled_render() {
    // At full size these are a known miss, in the images that lie along the shadow's edge. One ray per pixel loses those
    // images, and the flat tracer loses all but the first.
    for (more, factor, broken) in [
        ("", 2, "render.samples=1"),
        ("disk.thickness=0.03", 2, "render.samples=1"),
        ("camera.r=3.5 camera.fov=140 camera.yaw=-100", 8, "render.tracer=flat"),
    ] {
        let objects = |sampling: &str| {
            let layers = layers(&scene(&format!(
                "{RAW_LIGHT} {CROWD} disk.turbulence=0 disk.opacity=0.7 render.width=200 {sampling} {more}"
            )));
            let channel = |value: fn(&kerr_render::shade::Passes) -> f32| {
                Vec::from_iter(layers.passes.values().iter().map(|passes| f64::from(value(passes))))
            };
            [channel(|passes| passes.objects.luminance()), channel(|passes| passes.object_matte())]
        };
        let [ours, supersampled, control] = ["", "render.samples=34", broken].map(objects);
        for (layer, what) in ["objects' light", "objects' matte"].into_iter().enumerate() {
            let reference = Reference::new(&*supersampled[layer], 200);
            reference.assert_matches_scaled_down(
                factor,
                what,
                &ours[layer],
                Limit::SideBySide,
                &control[layer],
            );
            reference.assert_same_total(what, &ours[layer], Limit::Unseen);
        }
        let matte_errors = ours[1].iter().zip(&supersampled[1]).map(|(a, b)| (a - b).abs());
        assert_within("the matte's worst pixel", max_of(matte_errors), 0.2);
    }
}

#[test]
fn a_moving_object_is_blurred_as_the_mean_of_sharp_pictures() {
    let star = "object = [{ kind = 'star', name = 'Sun', r = 10, phi = -30, radius = 0.1, motion = 'orbit' }, { r = 20, phi = 9, radius = 2 }]";
    for (settings, keyframe) in [
        ("animation.rate=100", ""),
        ("animation.rate=1000", ""),
        ("animation.rate=0", "keyframe = [{ time = 1, camera.yaw = 60, camera.r = 40 }]"),
        ("animation.rate=0", "keyframe = [{ time = 1, object.sun.phi = 90, object.2.theta = 30 }]"),
    ] {
        let film = animation(
            &format!("{star}\n{keyframe}"),
            &format!("{RAW_LIGHT} camera.theta=60 animation.shutter=1 render.width=192 {settings}"),
        );
        let blurred = luminance(&render_frame(&film, 2).light);
        let [mean, sharp] = [200, 1].map(|count| reference_motion_blur(&film, 2, count, None));
        let mean = Reference::new(mean, 192);
        mean.assert_same_total("a star's streak", &blurred, Limit::Unseen);
        // A known miss: at the higher rate the star goes a fifth of its orbit, and its streak is beaded.
        let factor = if settings == "animation.rate=1000" { 8 } else { 2 };
        mean.assert_matches_scaled_down(
            factor,
            "a star's streak",
            &blurred,
            Limit::SideBySide,
            &sharp,
        );
    }
}

#[test]
fn an_impossible_object_is_refused_with_its_line() {
    let folder = ScratchFolder::new();
    for (text, words) in [
        ("[[object]]\n[[object]]\nr = 2.5", &["object.2", "horizon", "a.toml:3"][..]),
        ("[[object]]\nr = 2.9\nradius = 0.1\nmotion = 'orbit'", &["outrun light", "r > 3.0000"]),
        ("[[object]]\nr = 59\ntheta = 82\nradius = 2", &["camera is inside `object.1`"]),
        ("[[object]]\nraduis = 2", &["did you mean `radius`"]),
        ("[object]\nr = 20", &["[[object]]"]),
        ("[[object]]\ntexture = 'none.png'", &["none.png", "a.toml:2"]),
        ("object = [{ name = 'A b' }, { name = 'a-b' }]", &["two objects"]),
        (
            "object = [{ name = 'miller' }]\n[[keyframe]]\ntime = 1\nobject.miler.r = 20",
            &["did you mean `miller`", "a.toml:4"],
        ),
        ("object = [{}]\n[[keyframe]]\ntime = 1\nobject.r = 20", &["object.1.r"]),
        ("object = [{}]\n[[keyframe]]\ntime = 1\nobject.1.r = 1", &["horizon", "a.toml:4"]),
        (
            "object = [{ motion = 'orbit' }]\nanimation.loop = true",
            &["cannot loop", "`animation.rate` = 103.24"],
        ),
        ("object = [{}]\nrender.tracer = 'lens'", &["draw objects"]),
        (&"[[object]]\n".repeat(101), &["limit is 100"]),
    ] {
        folder.write("a.toml", text);
        folder.assert_refuses("check a.toml", words);
    }
    folder.write("a.toml", "[[Object]]\nKind = 'STAR'\nclouds = 1");
    assert!(
        folder.run_ok("check a.toml").stderr.contains("`object.1.clouds` has no effect on a star")
    );
}

/// GYOTO's inclination is counted from the far pole, its camera is at φ = −90°, and its time is that at the camera.
#[test]
#[ignore = "needs GYOTO"]
fn slow_an_orbiting_stars_images_and_redshifts_match_gyoto() {
    const SIDE: usize = 96;
    let folder = ScratchFolder::new();
    // Kepler's rate at r = 9, 1/(r^1.5 + a).
    let rate = 1.0 / (27.0 + 0.9);
    for time in [0.0, 41.0, 87.0, 140.0] {
        let arrival = time + 1000.0 + 2.0 * 1000f64.ln();
        folder.write(
            "star.xml",
            format!(
                r#"<Scenery><Metric kind="KerrBL"><Spin>0.9</Spin></Metric>
                <Screen><Distance unit="geometrical">1000</Distance><Time unit="geometrical_time">{arrival}</Time>
                  <Inclination unit="degree">105</Inclination><PALN unit="degree">180</PALN>
                  <FieldOfView>0.03</FieldOfView><Resolution>{SIDE}</Resolution><Rectilinear/></Screen>
                <Astrobj kind="Star"><Radius>1.5</Radius><RMax>20</RMax><OpticallyThick/>
                  <Position>0 9 1.5707963267948966 0</Position><Velocity>0 0 {rate}</Velocity></Astrobj>
                <Quantities>Redshift</Quantities><MinimumTime unit="geometrical_time">-1000</MinimumTime></Scenery>"#
            ),
        );
        folder.run_tool("gyoto", "star.xml !star.fits");
        let bytes = folder.read("star.fits");
        // The FITS data is padded to blocks of 2880 bytes, and its rows run from the bottom.
        let data =
            &bytes[bytes.len() - (8 * SIDE * SIDE).next_multiple_of(2880)..][..8 * SIDE * SIDE];
        let theirs = data
            .rchunks(8 * SIDE)
            .flat_map(|row| row.as_chunks().0.iter().map(|&bytes| f64::from_be_bytes(bytes)));
        let ours = fates_of(&scene(&format!(
            "black_hole.spin=0.9 {STAR} object.1.r=9 object.1.radius=1.5 object.1.motion=orbit camera.r=1000 camera.theta=75 \
             camera.phi=-90 camera.fov=1.718873 camera.motion=static camera.time={time} render.width={SIDE} render.height={SIDE}"
        )));
        let pairs = ours.values().iter().map(|fate| fate.channels()).zip(theirs);
        // Each pair is our shift and GYOTO's, which are 0 off the star.
        let pairs: Vec<_> = pairs
            .map(|(ours, theirs)| (f64::from(ours[6]) * f64::from(ours[0] == 3.0), theirs))
            .collect();
        let is_on = |pick: fn(&(f64, f64)) -> f64, index: usize| {
            pairs.get(index).is_some_and(|pair| pick(pair) > 0.0)
        };
        let differing = Vec::from_iter(
            (0..pairs.len())
                .filter(|&index| is_on(|pair| pair.0, index) != is_on(|pair| pair.1, index)),
        );
        assert_within(
            "pixels of a star's images that are not GYOTO's",
            differing.len() as f64,
            2.0,
        );
        let shared = Vec::from_iter(
            pairs
                .iter()
                .filter(|(ours, theirs)| ours * theirs > 0.0)
                .map(|(ours, theirs)| (ours / theirs - 1.0).abs()),
        );
        assert!(shared.len() > 50);
        assert_within("their shift", max_of(shared), 1e-3);
    }
}

#[test]
fn a_spinning_planet_is_blurred_as_the_mean_of_sharp_pictures() {
    let film = animation(
        "disk.outer = 8\nobject = [{ r = 20, phi = 150, theta = 60, radius = 8, clouds = 0.5 }]\n\
         keyframe = [{ time = 1, object.1.yaw = 360 }]\nanimation.shutter = 1",
        &format!("{RAW_LIGHT} {SMOOTH_DISK} camera.fov=70 render.width=160"),
    );
    let blurred = luminance(&render_frame(&film, 12).light);
    let [mean, sharp] = [32, 1].map(|count| reference_motion_blur(&film, 12, count, None));
    Reference::new(mean, 160).assert_matches("a spinning planet", &blurred, Limit::Unseen, &sharp);
}

/// Each higher-order ring has under a five-hundredth of the first one's flux (Virbhadra and Ellis 2000).
#[test]
fn a_stars_second_einstein_ring_has_no_bright_specks() {
    let star =
        "object=[{kind='star',r=30,theta=120,phi=180,radius=0.02}] camera.r=60 camera.theta=60";
    for width in [479, 480, 500] {
        let light = light(&format!("{star} render.width={width} render.height=270"));
        let is_inner = |at: usize| {
            ((at % width) as f64 - width as f64 / 2.0).hypot((at / width) as f64 - 135.0) < 70.0
        };
        let inner = (0..light.len()).filter(|&at| is_inner(at)).map(|at| light[at]);
        assert_within(
            "a second ring's brightest pixel",
            max_of(inner) / max_of(light.iter().copied()),
            Limit::OneCode.value(),
        );
    }
}

#[test]
fn the_maximum_of_100_objects_make_the_same_picture_in_any_order() {
    for tracer in ["kerr", "flat"] {
        let [plain, shuffled, one_short] = [(1, 100), (37, 100), (1, 99)].map(|(stride, count)| {
            let star = |index: usize| {
                let phi = 3.6 * (index * stride % 100) as f64;
                format!("[[object]]\nkind = 'star'\nr = 22\nradius = 0.3\nphi = {phi}\n")
            };
            let settings =
                format!("{RAW_LIGHT} render.tracer={tracer} render.width=64 camera.fov=50");
            luminance(
                &render_frame(&animation(&String::from_iter((0..count).map(star)), &settings), 1)
                    .light,
            )
        });
        Reference::new(plain, 64).assert_matches(
            "a ring of stars in another order",
            &shuffled,
            Limit::Rounding,
            &one_short,
        );
    }
}
