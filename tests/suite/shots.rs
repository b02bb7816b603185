//! Physical camera motion: a camera whose velocity comes from its keyframed path, that is released into free fall, and
//! that falls through the horizon.
//!
//! Expected values are closed forms for circular orbits and radial falls. At the release and at the horizon, the view
//! and its rate of change must be continuous.

use kerr_render::camera::Motion;
use kerr_render::scene::{Animation, Draft};
use kerr_render::trace::Fate;
use nalgebra::Vector3;

use crate::support::*;

/// The camera's velocity along r, θ and φ, relative to the FIDO (the zero angular momentum observer).
fn velocity(film: &Animation, seconds: f64) -> [f64; 3] {
    film.scene_at(seconds).unwrap().optics.camera.velocity().unwrap().spherical()
}

/// Each pixel's direction on the sky and its frequency shift. Every ray must reach the sky.
fn sky(film: &Animation, seconds: f64) -> Vec<(Vector3<f64>, f64)> {
    let on_sky = |fate: &Fate| match *fate {
        Fate::Sky { direction, shift } => (Vector3::from(direction).cast(), shift.into()),
        other => panic!("{other:?}"),
    };
    fates_of(&film.scene_at(seconds).unwrap()).values().iter().map(on_sky).collect()
}

/// The greatest difference between two results of [`sky`], in a direction or in a relative shift.
fn view_difference(first: &[(Vector3<f64>, f64)], second: &[(Vector3<f64>, f64)]) -> f64 {
    max_of(first.iter().zip(second).map(|(a, b)| (a.0 - b.0).norm().max((a.1 / b.1 - 1.0).abs())))
}

/// Settings for a few rays that look away from the hole.
const LOOKING_BACK: &str =
    "camera.yaw=160 camera.fov=30 render.width=3 render.height=3 render.tolerance=1e-10";

#[test]
fn a_paths_velocity_matches_a_circular_orbit_and_the_closed_form_without_spin() {
    // At r = 16 and a = 0.5, Ω = 1/64.5.
    let circling =
        format!("keyframe = [{{ time = 10, camera.phi = {} }}]", (100f64 / 64.5).to_degrees());
    let film =
        animation(&circling, "black_hole.spin=0.5 camera.r=16 camera.theta=90 camera.motion=path");
    let orbiting =
        animation("", "black_hole.spin=0.5 camera.r=16 camera.theta=90 camera.motion=orbit");
    for seconds in [0.0, 4.0, 10.0] {
        assert_within(
            "a path's speed around",
            velocity(&film, seconds)[2] - velocity(&orbiting, 0.0)[2],
            1e-7,
        );
    }
    // Without spin, v_r = (dr/dt)/(1 − 2/r) and v_θ = r (dθ/dt)/√(1 − 2/r).
    let film = animation(
        "keyframe = [{ time = 10, camera.r = 10, camera.theta = 60 }]",
        "camera.r=30 camera.theta=80 camera.motion=path",
    );
    let [radial, polar, around] = velocity(&film, 5.0);
    assert_within(
        "a path's speed inward",
        (radial + 0.2 / 0.9).abs()
            + (polar + 20.0 * 0.2f64.to_radians() / 0.9f64.sqrt()).abs()
            + around.abs(),
        1e-6,
    );
    // The scene's time is the Boyer–Lindquist time at the camera less the light's travel time, which `docs/physics.md`
    // defines as r + 4 ln r − 2 ln(r − 2). So it runs ahead as the camera comes closer.
    let lead = |r: f64| r + 4.0 * r.ln() - 2.0 * (r - 2.0).ln();
    assert_within(
        "its picture's time",
        film.scene_at(5.0).unwrap().look.time - (50.0 + lead(30.0) - lead(20.0)),
        1e-9,
    );
}

#[test]
fn a_faster_than_light_path_is_refused_before_any_frame_with_its_time_and_speed() {
    let folder = ScratchFolder::new();
    folder.write("a.toml", "camera = { r = 100, motion = 'path' }\n[[keyframe]]\ntime = 2\nease = 'in-out'\ncamera.r = 100\n[[keyframe]]\ntime = 4\ncamera.r = 20");
    folder.assert_refuses(
        "a.toml -o f/#.png",
        &["outruns light", "times the speed of light", "at 2.", "animation.rate"],
    );
    assert_eq!(folder.list("."), ["a.toml"]);
    folder.run_ok("check a.toml --set animation.rate=80");
}

#[test]
fn the_rate_of_time_follows_its_keyframes() {
    let text = "[[keyframe]]\ntime = 2\nease = 'linear'\nanimation.rate = 30\n[[keyframe]]\ntime = 4\nease = 'linear'\nanimation.rate = 0";
    let film = animation(
        &format!("{text}\n[[keyframe]]\ntime = 0\nease = 'linear'\nanimation.rate = 10"),
        "animation.duration=6 camera.time=5",
    );
    // The scene's time is the area under the rate.
    for (seconds, area) in [(1.0, 15.0), (2.0, 40.0), (3.0, 62.5), (4.0, 70.0), (5.9, 70.0)] {
        assert_within(
            "time under a keyframed rate",
            film.scene_at(seconds).unwrap().look.time - 5.0 - area,
            1e-9,
        );
    }
    // A fall from rest at infinity has r^1.5 = r₀^1.5 − 3τ/√2.
    let film = animation(
        text,
        "camera.r=30 camera.motion=free-fall camera.path=geodesic animation.rate=30",
    );
    let r = film.scene_at(2.0).unwrap().optics.camera.placement().r;
    assert_within(
        "a fall under a keyframed rate",
        r - (30f64.powf(1.5) - 180.0 / 2f64.sqrt()).powf(2.0 / 3.0),
        1e-6,
    );
}

/// A keyframed approach, whose camera is released into free fall at 4 s.
const APPROACH: &str = "black_hole.spin = 0.8\ncamera = { r = 30, theta = 70, release = 4 }\nanimation.rate = 12\n\
                        keyframe = [{ time = 4, camera = { r = 18, theta = 78, phi = 12 } }]";

#[test]
fn a_camera_is_released_with_no_jump_in_its_view_its_time_or_their_rates() {
    let film = animation(APPROACH, LOOKING_BACK);
    let step = 1e-3;
    let views = [-2.0, -1.0, 1.0, 2.0].map(|steps| sky(&film, 4.0 + steps * step));
    assert_within(
        "the view as it is let go",
        view_difference(&sky(&film, 4.0 - 1e-9), &sky(&film, 4.0)),
        2e-6,
    );
    assert!(
        view_difference(&views[1], &views[2])
            < 3.0
                * view_difference(&views[0], &views[1]).max(view_difference(&views[2], &views[3]))
    );
    let numbers = |steps: f64| {
        let scene = film.scene_at(4.0 + steps * step).unwrap();
        [
            scene.optics.camera.placement().r,
            scene.optics.camera.placement().theta.0,
            scene.look.time,
        ]
    };
    for index in 0..3 {
        let [before, then, after] = [-1.0, 0.0, 1.0].map(|steps| numbers(steps)[index]);
        assert_within("its pace as it is let go", (after - then) / (then - before) - 1.0, 2e-3);
    }
}

#[test]
fn a_released_camera_matches_a_geodesic_path_and_crosses_the_horizon_smoothly() {
    let start = format!(
        "{LOOKING_BACK} black_hole.spin=0.8 camera.r=12 camera.theta=70 camera.motion={{velocity=[-0.2,0.05,0.12]}}"
    );
    let released = animation("", &format!("{start} camera.release=0 animation.rate=10"));
    let camera = released.scene_at(0.0).unwrap().optics.camera;
    // A geodesic path's rate is in proper time, so it is scaled by dτ/dt: the lapse over the Lorentz factor.
    let proper_time_rate = camera.hole().metric(12.0, 70f64.to_radians()).alpha
        * (1.0 - camera.velocity().unwrap().0.norm_squared()).sqrt();
    let outside = animation(
        "",
        &format!("{start} camera.path=geodesic animation.rate={}", 10.0 * proper_time_rate),
    );
    assert_within(
        "a fall in ingoing terms, against the FIDO's",
        view_difference(&sky(&released, 2.0), &sky(&outside, 2.0)),
        1e-5,
    );

    let r = |seconds: f64| released.scene_at(seconds).unwrap().optics.camera.placement().r;
    // The time of crossing the horizon, r = 1.6, by bisection.
    let crossing = (0..50).fold([0.0, released.duration()], |[early, late]: [f64; 2], _| {
        if r(early.midpoint(late)) > 1.6 {
            [early.midpoint(late), late]
        } else {
            [early, early.midpoint(late)]
        }
    })[0];
    let views = [-3.0, -1.0, 1.0, 3.0].map(|steps| sky(&released, crossing + 1e-4 * steps));
    assert_within(
        "the view's pace through the horizon",
        view_difference(&views[1], &views[2]) / view_difference(&views[0], &views[1]) - 1.0,
        0.02,
    );
    assert!(r(released.duration() - 0.03) < 1.3 && released.warnings().is_empty());

    // A time inside the horizon can be saved as a still scene.
    let inside = crossing + 0.03;
    let saved = Draft::parse(&released.draft_at(inside).unwrap().to_toml(|path| path.into()))
        .unwrap()
        .check()
        .unwrap();
    assert!(
        saved == released.scene_at(inside).unwrap()
            && matches!(saved.optics.camera.placement().motion, Motion::Falling(_))
    );
}

#[test]
fn settings_that_conflict_with_a_release_are_refused() {
    let folder = ScratchFolder::new();
    folder.write("a.toml", APPROACH);
    for (setting, words) in [
        ("camera.release=3", "after `camera.release`"),
        ("animation.loop=true", "cannot loop"),
        ("camera.path=geodesic", "remove one"),
        ("camera.aim=radial", "must aim at the hole"),
        ("animation.rate=1", "outruns light"),
    ] {
        folder.assert_refuses(&format!("check a.toml --set {setting}"), &[words]);
    }
}

#[test]
fn the_descent_passes_a_planet_skims_the_clouds_and_ends_inside_the_horizon() {
    let film = built_in_animation("descent", "render.width=48");
    let scenes = Vec::from_iter(
        (0..40).map(|step| film.scene_at(film.duration() * f64::from(step) / 39.1).unwrap()),
    );
    let shows_planet = |scene| {
        fates_of(scene).values().iter().filter(|fate| fate.channels()[0] == 3.0).count() > 100
    };
    let skims =
        |at: &kerr_render::camera::Placement| at.r < 25.0 && at.r > 8.0 && at.theta.0 > 86.0;
    assert!(
        scenes[..15].iter().any(shows_planet)
            && scenes.iter().any(|scene| skims(scene.optics.camera.placement()))
    );
    assert!(scenes[39].optics.camera.velocity().is_none() && film.warnings().is_empty());
}
