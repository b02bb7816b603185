//! The disk's turbulent gas, both as a thin surface and as a ray-marched volume ("clouds"), and the keys that
//! control its look.
//!
//! The pattern is procedural, so no outside reference exists. Pictures are compared with supersampled renders, with
//! closed forms for the simple profiles, and with each other where a quantity must be invariant or continuous.

use kerr_render::color::Linear;
use kerr_render::render::{Options, Renderer};
use kerr_render::shade::Assets;
use kerr_render::trace::Fate;

use crate::compare::{Limit, Reference, assert_same_light_at_widths};
use crate::support::*;

/// Settings for a disk that is thick enough to be a volume, without Doppler or gravitational shifts.
const CLOUDS: &str = "disk.thickness=0.02 disk.profile=power render.shifts=none";

fn total(light: &[f64]) -> f64 {
    light.iter().sum()
}

#[test]
fn the_skim_scene_is_close_to_its_render_with_64_samples_per_pixel() {
    // Strips from the sky down to the nearest clouds, evenly across the picture.
    let strips = |settings: &str| {
        let scene = built_in_scene("skim", &format!("film.glare=0 film.exposure=0 {settings}"));
        let assets = Assets::load(&scene.look).unwrap();
        let strip = |left: usize| {
            let options = Options { region: Some(region(left, 0, 4, 1080)), ..Options::default() };
            luminance(&Renderer::new(&scene, &assets).with(options).render().unwrap().light)
        };
        [240, 720, 1200, 1680].map(strip).concat()
    };
    let reference = Reference::new(strips("render.samples=64"), 4);
    let ours = strips("");
    // At full size this is a known miss.
    reference.assert_matches_scaled_down(
        4,
        "skim",
        &ours,
        Limit::SameLook,
        &strips("disk.seed=99"),
    );
    reference.assert_same_total("skim", &ours, Limit::Unseen);
}

#[test]
fn the_body_of_a_default_disk_hides_the_sky() {
    let folder = ScratchFolder::new();
    let white = folder.write_gray_png("white.png", 2, 1, |_, _| 255);
    for (view, seed) in ["camera.theta=10", "camera.theta=75", "disk.thickness=0.01"]
        .iter()
        .flat_map(|view| [(view, 0), (view, 1)])
    {
        let settings = format!(
            "{RAW_LIGHT} {view} sky.texture={white} render.shifts=none disk.brightness=0 disk.seed={seed} render.width=320"
        );
        let (fates, matte) = (fates_of(&scene(&settings)), luminance(&render_light(&settings)));
        // The disk spans r = 6 to 20 and fades near both edges, so only its middle is measured. With a black disk
        // and a white sky, the picture is the disk's transmittance.
        let mean_matte = |is_chosen: fn(&Fate) -> bool| {
            let pixels = matte.iter().zip(fates.values()).filter(|(_, fate)| is_chosen(fate));
            let chosen = Vec::from_iter(pixels.map(|(matte, _)| *matte));
            assert!(chosen.len() > 500, "{}", chosen.len());
            total(&chosen) / chosen.len() as f64
        };
        Limit::Unseen.assert_separates(
            "the sky's matte over a disk's body",
            mean_matte(|fate| matches!(fate, Fate::Disk { r: 7.0..15.0, order: 0, .. })),
            mean_matte(|fate| matches!(fate, Fate::Sky { .. })),
        );
    }
}

/// A picture's luminance in 16 × 9 patches, which pictures of any `width` share.
fn patches(settings: &str, width: usize) -> Vec<f64> {
    let light = luminance(&render_light(&format!("{RAW_LIGHT} {settings} render.width={width}")));
    box_downsample(&light, width, width / 16)
}

const FROM_ABOVE: &str = "disk.profile=power render.shifts=none camera.theta=30";

#[test]
fn thin_gas_has_the_same_light_at_three_sizes_patch_by_patch() {
    for disk in ["", "disk.dust=1", "disk.temperature=1e5"] {
        let view = format!("{FROM_ABOVE} {disk}");
        let reference = Reference::new(patches(&view, 720), 16);
        // A filter that only dropped the unresolved octaves would leave smooth gas.
        let smooth = patches(&format!("{view} disk.turbulence=0"), 80);
        let what = format!("thin gas, {disk}");
        reference.assert_matches(&what, &patches(&view, 240), Limit::Unseen, &smooth);
        // Here a patch is 5 pixels wide, and the pixel filter moves too much light between patches to compare each.
        reference.assert_same_total(&what, &patches(&view, 80), Limit::OneCode);
    }
}

/// Thicker clouds, and those that are seen from the side, are in `known_misses.rs`.
#[test]
fn flat_clouds_from_above_have_the_same_light_at_three_sizes() {
    assert_same_light_at_widths(&format!("{FROM_ABOVE} disk.thickness=0.01"), &[80, 240, 720]);
}

#[test]
fn the_flattest_clouds_match_the_thin_disk_light_travel_time_included() {
    // Another test checks the thin disk's delays against Kepler's rate. Very thin clouds must show the same pattern,
    // even in the secondary image, whose light is about 30 M older. The clouds at 30 M later are the control.
    let picture = |settings: &str| {
        luminance(&render_light(&format!(
            "{RAW_LIGHT} camera.theta=60 camera.fov=30 render.shifts=none render.width=1200 {settings}"
        )))
    };
    let [now, later] =
        [0, 30].map(|time| picture(&format!("disk.thickness=0.0011 camera.time={time}")));
    let thin = Reference::new(picture("disk.thickness=0"), 1200);
    // At full size this is a known miss.
    thin.assert_matches_scaled_down(16, "the flattest clouds", &now, Limit::SameLook, &later);
    thin.assert_same_total("the flattest clouds", &now, Limit::Unseen);
}

#[test]
fn clouds_and_jets_repeat_after_their_period_and_change_at_an_even_rate() {
    let picture = |time: f64| {
        luminance(&render_light(&format!(
            "{RAW_LIGHT} {CLOUDS} disk.period=90 jet.period=90 jet.brightness=5 camera.time={time} render.width=96"
        )))
    };
    let start = Reference::new(picture(10.0), 96);
    start.assert_matches("a period later", &picture(100.0), Limit::OneCode, &picture(40.0));
    let steps = [0.0, 22.0, 45.0, 67.0].map(|time| {
        Reference::new(picture(time - 0.05), 96).local_difference(&picture(time + 0.05))
    });

    assert_within("the fastest change over the slowest", relative_spread(&steps), 1.0);
}

#[test]
fn gas_is_no_more_wound_up_after_a_thousand_orbits() {
    // Differential rotation would shear a fixed pattern until filtering removed nearly all its contrast. The limit
    // allows for chance: contrast differs by about a tenth between two patterns.
    let contrast = |settings: &str| {
        let light = luminance(&render_light(&format!(
            "{RAW_LIGHT} disk.profile=uniform camera.theta=0 render.width=400 {settings}"
        )));
        rms(light.windows(2).map(|pair| (pair[1] - pair[0]) / (pair[1] + pair[0] + 0.01)))
    };
    let contrasts = [0.0, 3e3, 1e5, 1e9].map(|time| contrast(&format!("camera.time={time}")));
    Limit::Fraction(0.2).assert_separates(
        "the contrast of old gas",
        relative_spread(&contrasts),
        contrasts[0] / contrast("disk.turbulence=0 disk.opacity=0.99") - 1.0,
    );
}

#[test]
fn a_flight_down_through_the_clouds_changes_continuously() {
    // A tiny move of the camera must make a tiny change. Flicker and popping would not shrink with the move.
    for theta in [86.0, 88.0, 89.0, 90.0] {
        let picture = |step: f64| {
            let view = format!(
                "camera.r={} camera.theta={} render.width=96",
                12.0 - step * 1e-4,
                theta + step * 1e-4
            );
            luminance(&render_light(&format!("{RAW_LIGHT} {CLOUDS} {view}")))
        };
        // The control is a jump of a tenth of an M.
        let here = Reference::new(picture(0.0), 96);
        here.assert_matches(
            "a tiny step among clouds",
            &picture(0.1),
            Limit::Unseen,
            &picture(1e3),
        );
    }
}

#[test]
fn dust_hides_hot_gas_is_lit_where_the_gas_is_cold_and_has_shadows() {
    let light = |settings: &str| {
        luminance(&render_light(&format!(
            "{RAW_LIGHT} render.shifts=none disk.profile=power camera.theta=40 render.width=160 {settings}"
        )))
    };
    let fluxes = [0.0, 0.3, 0.6, 1.0].map(|dust| total(&light(&format!("disk.dust={dust}"))));
    assert!(fluxes.is_sorted_by(|before, after| *before > 1.1 * after), "{fluxes:?}");

    // Here the gas is under 800 K from r = 12 on, and gives no light of its own.
    // `cold` returns the 10th, 50th and 90th percentiles of the luminance in an annulus there.
    let cold = |settings: &str| {
        let settings = format!(
            "{RAW_LIGHT} render.shifts=none disk.profile=power disk.falloff=3 disk.outer=24 camera.theta=0 render.width=600 {settings}"
        );
        let (fates, light) = (fates_of(&scene(&settings)), luminance(&render_light(&settings)));
        let on_annulus =
            fates.values().iter().map(|fate| matches!(fate, Fate::Disk { r: 13.0..14.0, .. }));
        let mut annulus: Vec<_> = light
            .into_iter()
            .zip(on_annulus)
            .filter_map(|(light, is_on)| is_on.then_some(light))
            .collect();
        annulus.sort_by(f64::total_cmp);
        [1, 5, 9].map(|tenths| annulus[annulus.len() * tenths / 10])
    };
    let [dustless, dusty] = ["disk.dust=0", "disk.dust=1"].map(cold);
    assert!(dustless[1] < 1e-6 && dusty[1] > 3e-3, "{dustless:?} {dusty:?}");
    let [shadow, _, sunny] = cold("disk.dust=1 disk.thickness=0.03");
    assert!(sunny > 2.5 * shadow, "{shadow} {sunny}");
}

#[test]
fn clouds_fade_as_their_opacity_falls() {
    let fluxes = [1.0, 0.99, 0.5, 0.1, 0.0].map(|opacity| {
        total(&luminance(&render_light(&format!(
            "{RAW_LIGHT} disk.thickness=0.02 disk.opacity={opacity} render.width=160"
        ))))
    });
    assert!(
        fluxes.is_sorted_by(|before, after| *before * 1.08 > *after)
            && fluxes[3] < 0.5 * fluxes[0]
            && fluxes[4] == 0.0,
        "{fluxes:?}"
    );
}

#[test]
fn a_tracer_without_ray_marching_draws_clouds_as_the_thin_disk_and_warns() {
    let folder = ScratchFolder::new();
    assert!(
        folder
            .run_ok("check gargantua --set render.tracer=flat")
            .stderr
            .contains("`disk.thickness` has no effect")
    );
    let is_drawn_thin = |tracer: &str| {
        let [thick, thin] = [0.02, 0.0].map(|thickness| {
            render_light(&format!(
                "{RAW_LIGHT} render.tracer={tracer} disk.thickness={thickness} render.width=32"
            ))
        });
        thick == thin
    };
    assert!(is_drawn_thin("flat") && !is_drawn_thin("kerr"));
}

#[test]
fn falloff_is_the_exponent_of_the_temperatures_power_law() {
    // In the Rayleigh–Jeans limit, luminance is proportional to temperature.
    let settings = format!(
        "{RAW_LIGHT} {SMOOTH_DISK} disk.profile=power disk.falloff=0.6 disk.temperature=1e8 render.shifts=none render.samples=1 render.width=64"
    );
    let (fates, light) = (fates_of(&scene(&settings)), luminance(&render_light(&settings)));
    let errors = fates.values().iter().zip(light).filter_map(|(fate, light)| match *fate {
        Fate::Disk { r, .. } => Some((light / (f64::from(r) / 6.0).powf(-0.6) - 1.0).abs()),
        _ => None,
    });
    assert_within("a falloff", max_of(errors), 2e-3);
}

#[test]
fn a_color_ramp_runs_from_the_inner_edge_to_the_outer_and_keeps_the_turbulence() {
    let settings = format!(
        "{RAW_LIGHT} disk.colors=#f00,#0000FF disk.dust=0 render.shifts=none render.samples=1 camera.theta=20 render.width=128"
    );
    let (fates, smooth) =
        (fates_of(&scene(&settings)), render_light(&format!("{settings} {SMOOTH_DISK}")));
    let errors =
        fates.values().iter().zip(smooth.values()).filter_map(|(fate, light)| match *fate {
            Fate::Disk { r, .. } => {
                // The position along the ramp is linear in ln r.
                let outward = (r / 6.0).ln() / (20f32 / 6.0).ln();
                Some(f64::from(
                    (light.0[0] - 1.0 + outward).abs() + light.0[1] + (light.0[2] - outward).abs(),
                ))
            }
            _ => None,
        });
    assert_within("a ramp's colors", max_of(errors), 1e-3);
    let turbulent = render_light(&settings);
    assert!(turbulent.values().iter().all(|light| light.0[1] == 0.0));
    let change = Reference::new(luminance(&smooth), 128).local_difference(&luminance(&turbulent));
    assert!(change > 2.0 * Limit::SameLook.value(), "{change}");

    let folder = ScratchFolder::new();
    folder.write("list.toml", "disk.colors = ['#FF0000', '00f']");
    folder.run_ok("check list.toml --set jet.color=808080");
    folder.run_ok("check list.toml --set disk.colors=[#ff0000,#00ff00]");
    for wrong in ["['#ff000']", "[]", "['red']", "[255, 0, 0]"] {
        folder.write("wrong.toml", format!("disk.colors = {wrong}"));
        folder.assert_refuses("check wrong.toml", &["disk.colors", "#ff8040"]);
    }
}

#[test]
fn shift_strength_is_the_exponent_of_the_frequency_shift() {
    let view = format!(
        "{RAW_LIGHT} {SMOOTH_DISK} disk.profile=uniform disk.temperature=1e8 render.samples=1 render.width=64"
    );
    let (fates, light) = (
        fates_of(&scene(&view)),
        luminance(&render_light(&format!("{view} render.shift_strength=0.4"))),
    );
    let errors = fates.values().iter().zip(light).filter_map(|(fate, light)| match *fate {
        Fate::Disk { shift, .. } => Some((light / f64::from(shift).powf(0.4) - 1.0).abs()),
        _ => None,
    });
    assert_within("a weakened shift", max_of(errors), 2e-3);

    // The strength applies to the sky and the stars too.
    let whole = |settings: &str| {
        luminance(&render_light(&format!(
            "film.exposure=0 camera.r=20 camera.fov=90 camera.motion=orbit disk.outer=12 render.width=64 {settings}"
        )))
    };
    Reference::new(whole("render.shifts=none"), 64).assert_matches(
        "a strength near 0",
        &whole("render.shift_strength=1e-6"),
        Limit::Rounding,
        &whole("render.shift_strength=0.1"),
    );
}

#[test]
fn gargantua_is_white_to_amber_around_a_black_shadow_and_its_near_side_hides_the_photon_ring() {
    let picture = render_picture(&built_in_scene("gargantua", "render.width=480"));
    let codes = picture.to_srgb(false).unwrap();
    let at =
        |col: usize, row: usize| [0, 1, 2].map(|channel| codes[3 * (480 * row + col) + channel]);
    let (shadow, inside) = (at(250, 112), (68..82).map(|row| at(250, row)).max().unwrap());
    let is_amber = |[red, _, blue]: [u8; 3]| red > 80 && blue < red / 2;
    assert!(
        shadow[0] < 16 && inside[2] > 220 && (35..60).any(|row| is_amber(at(250, row))),
        "{shadow:?} {inside:?}"
    );
    let column = |rows: std::ops::Range<usize>| {
        rows.map(|row| Linear::luminance(picture.light.row(row)[188])).fold(0.0, f32::max)
    };
    assert!(
        column(146..149) < 0.25 * column(156..165),
        "{} {}",
        column(146..149),
        column(156..165)
    );
}
