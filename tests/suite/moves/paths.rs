//! The camera between the keys of a move, and at its end.

use super::*;

/// The camera's velocity relative to the FIDO (the zero angular momentum observer), along r, θ and φ. Without spin it
/// is (dr/dt)/(1 − 2/r) along r, and r (dφ/dt)/√(1 − 2/r) along φ in the equator.
fn velocity(film: &Animation, seconds: f64) -> Vector3<f64> {
    film.scene_at(seconds).unwrap().optics.camera.velocity().unwrap().spherical().into()
}

fn radius(film: &Animation, seconds: f64) -> f64 {
    film.scene_at(seconds).unwrap().optics.camera.placement().r
}

/// One move in each form that a scene takes, as a `.chan` file, a glTF file and baked keyframes: a dive along x, with
/// these values of r at these frames. The frames count from 0, and there are 12 in a second.
fn in_each_form(keys: &[(u32, f64)], settings: &str) -> [Animation; 3] {
    let settings = format!("animation.fps=12 animation.rate=30 {settings}");
    let rows: String = keys.iter().map(|(frame, r)| format!("{frame} {r} 0 0 0 90 0\n")).collect();
    let baked = with_file("", "animation.fps=12", "a.chan", rows.as_bytes()).unwrap();
    let keyframes = keys.iter().map(|&(frame, r)| {
        format!("[[keyframe]]\ntime = {}\ncamera.r = {r}\n", f64::from(frame) / 12.0)
    });
    [
        with_file("", &settings, "a.chan", rows.as_bytes()).unwrap(),
        with_file("", &settings, "a.glb", &baked.camera_move(MoveFormat::Glb).unwrap()).unwrap(),
        animation(&format!("camera.theta = 90\n{}", String::from_iter(keyframes)), &settings),
    ]
}

/// Twelve frames at dr/dt = −0.32.
fn steady_dive() -> Vec<(u32, f64)> {
    (0..12).map(|frame| (frame, 30.0 - 0.8 * f64::from(frame))).collect()
}

#[test]
fn a_camera_that_is_released_at_the_end_of_its_move_keeps_its_velocity() {
    for shutter in [0.0, 0.5] {
        for film in
            in_each_form(&steady_dive(), &format!("camera.release=1 animation.shutter={shutter}"))
        {
            for seconds in [11.0 / 12.0, 0.96, 1.0 - 1e-9] {
                let expected = -0.32 / (1.0 - 2.0 / radius(&film, seconds));
                assert_within(
                    "its speed before its release",
                    velocity(&film, seconds).x - expected,
                    1e-4,
                );
            }
            let [before, after] = [1.0 - 1e-4, 1.0 + 1e-4].map(|seconds| radius(&film, seconds));
            assert_within("dr/dt through its release", (after - before) / 6e-3 + 0.32, 1e-4);
            let [before, after] =
                [1.0 - 1e-9, 1.0].map(|seconds| pose(&film.scene_at(seconds).unwrap()));
            assert_within("its aim at its release", (after[1] - before[1]).norm(), 1e-6);
            assert_eq!(warnings(&film), "");
        }
    }
}

#[test]
fn the_last_frame_of_a_path_keeps_its_velocity_while_the_shutter_is_open() {
    for film in in_each_form(&steady_dive(), "camera.motion=path animation.shutter=1") {
        let seconds = 11.9 / 12.0;
        let expected = -0.32 / (1.0 - 2.0 / radius(&film, seconds));
        assert_within("its speed in its last frame", velocity(&film, seconds).x - expected, 1e-4);
    }
}

#[test]
fn a_path_that_stops_dead_long_before_its_release_gets_a_warning() {
    for film in in_each_form(&steady_dive(), "camera.release=2") {
        let warning = warnings(&film);
        assert!(warning.contains("changes by 0.35 c in the frame after 0.92 s"), "{warning}");
    }
}

#[test]
fn a_held_camera_stays_and_a_moving_one_does_not_overshoot_its_keys() {
    for keys in [
        &[(0, 30.0), (10, 30.0), (11, 26.0), (12, 22.0)][..],
        &[(0, 38.0), (1, 34.0), (2, 30.0), (3, 30.0), (4, 30.0), (5, 26.0)],
        &[(0, 30.0), (10, 40.0), (11, 36.0), (12, 35.9), (30, 35.0)],
    ] {
        for film in in_each_form(keys, "") {
            for pair in keys.windows(2) {
                let [(from, start), (to, end)] = [pair[0], pair[1]];
                let times = (8 * from..=8 * to).map(|eighth| f64::from(eighth) / 96.0);
                let beyond =
                    times.map(|seconds| (radius(&film, seconds) - start.midpoint(end)).abs());
                assert_within(
                    "the camera beyond its keys",
                    max_of(beyond) - (end - start).abs() / 2.0,
                    1e-5,
                );
            }
        }
    }
}

#[test]
fn what_is_held_stays_while_the_rest_of_a_camera_moves() {
    // The height, the pitch and the lens are held until frame 11. The camera tracks and pans throughout.
    let rows = "1 30 1 0 -10 90 0 40\n11 35 1 0 -10 120 0 40\n12 36 5 0 -20 123 0 50\n13 37 9 0 -30 126 0 60";
    let film = with_file("", "", "a.chan", rows.as_bytes()).unwrap();
    let held = |seconds: f64| {
        let [position, forward, right] = pose(&film.scene_at(seconds).unwrap());
        Vector3::new(position.z, forward.z, forward.angle(&right))
    };
    let drift = (0..=20).map(|half| (held(f64::from(half) / 48.0) - held(0.0)).norm());
    assert_within("what is held", max_of(drift), 1e-9);
}

#[test]
fn a_baked_orbit_has_a_steady_velocity_through_the_turning_points_of_its_axes() {
    // 4° in each frame at r = 20, with no key on an axis.
    let row = |frame: u32| {
        let (sin, cos) = (4.0 * f64::from(frame) + 1.7).to_radians().sin_cos();
        format!("{frame} {} 0 {} 0 0 0\n", 20.0 * cos, -20.0 * sin)
    };
    let rows = String::from_iter((0..50).map(row));
    let film =
        with_file("", "camera.motion=path animation.rate=120", "a.chan", rows.as_bytes()).unwrap();
    let expected = Vector3::new(0.0, 0.0, 20.0 * 0.8f64.to_radians() / 0.9f64.sqrt());
    let errors =
        (0..=196).map(|quarter| (velocity(&film, f64::from(quarter) / 96.0) - expected).norm());
    // That much velocity shifts the view by a pixel of 1920, in a field of 110°.
    assert_within("a baked orbit's velocity", max_of(errors), 1e-3);
    assert_eq!(warnings(&film), "");
}
