//! A property test of robustness: a scene with extreme values either renders to finite pixels, or is refused with a
//! message that names a key. It checks no pixel's value.

use kerr_render::render::Renderer;
use kerr_render::shade::Assets;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

#[test]
fn an_extreme_scene_gives_finite_pixels_or_a_clear_error() {
    try_extreme_scenes(80);
}

#[test]
#[ignore = "is slow"]
fn slow_three_hundred_extreme_scenes_give_finite_pixels_or_a_clear_error() {
    try_extreme_scenes(300);
}

fn try_extreme_scenes(count: u32) {
    proptest!(seeded_config(count), |(
        a in select(&[0.0, 1e-300, 0.5, 0.999999, -0.999999f64][..]),
        above_horizon in select(&[-0.001, 0.0, 1e-9, 1e-4, 1.0, 40.0, 1e5, 1e9][..]),
        theta in select(&[0.0, 1e-9, 45.0, 89.999999, 90.0, 180.0][..]),
        motion in select(&["fido", "static", "orbit", "free-fall", "{velocity=[0,0.999999,0]}", "{velocity=[-0.9999,0,0]}"][..]),
        view in select(&["camera.fov=1e-6", "camera.fov=179.9", "camera.projection=fisheye camera.fov=360", "camera.projection=equirectangular",
            "camera.projection=distant camera.field=1e-6", "camera.projection=distant camera.field=1e9", "camera.projection=distant"][..]),
        matter in select(&["", "disk.outer=1e6 disk.temperature=1e9 disk.turbulence=2", "disk.temperature=100 disk.inner=2.000001 camera.time=-1e9",
            "disk.thickness=0.5", "disk.thickness=1e-9", "disk.texture=swirl disk.period=1e-3", "plasma.absorption=1e20 plasma.flattening=1000",
            "plasma.spectral_index=10 plasma.rotation=2 plasma.beam=1e9", "plasma.model=riaf plasma.density=1e20 plasma.frequency=1 plasma.beta=1e-3",
            "plasma.model=riaf plasma.temperature=1e14 plasma.frequency=1e24 plasma.rotation=-2 plasma.field=radial",
            "plasma.model=hot-spot plasma.orbit=4.1 plasma.radius=3 plasma.field=spiral plasma.absorption=1e20 plasma.spectral_index=-3",
            "disk.accretion_rate=1e3 disk.frequency=1 disk.inner=2.000001"][..]),
        rest in select(&["", "render.tracer=flat", "render.tracer=lens", "render.tracer=double-negative render.samples=1", "render.tolerance=1e-2",
            "render.samples=3 film.glare=1", "film.exposure=100 sky.brightness=1e6"][..]),
        size in select(&[[1, 1], [1, 5], [4, 3]][..]),
    )| {
        static ASSETS: std::sync::LazyLock<Assets> = std::sync::LazyLock::new(|| Assets::load(&scene("").look).unwrap());
        let r = 1.0 + (1.0 - a * a).sqrt() + above_horizon;
        let [width, height] = size;
        let camera = format!("camera.r={r:e} camera.theta={theta:e} camera.motion={motion} {view}");
        let draft = draft(&format!("black_hole.spin={a:e} {camera} {matter} {rest} render.width={width} render.height={height}"));
        match draft.check() {
            Ok(scene) => {
                let picture = Renderer::new(&scene, &ASSETS.reload(&scene.look).unwrap()).render().unwrap();
                prop_assert!(picture.light.values().iter().all(|pixel| pixel.0[..3].iter().all(|channel| channel.is_finite())));
                // The film clamps light to ±10³⁰, which would hide an infinity. At −100 stops no finite `f32` comes
                // near that clamp, so a large pixel reveals one.
                let dim = with_settings(draft, "film.exposure=-100 film.glare=0").check().unwrap();
                let dim = Renderer::new(&dim, &ASSETS.reload(&dim.look).unwrap()).render().unwrap();
                prop_assert!(dim.light.values().iter().all(|pixel| pixel.0[..3].iter().all(|channel| channel.abs() < 1e9)));
                prop_assert!(dim.radio.iter().flat_map(|radio| radio.flux.values()).all(|&flux| flux < f32::MAX));
                prop_assert!(fates_of(&scene).values().iter().all(|fate| fate.channels().iter().all(|value| value.is_finite())));
            }
            Err(report) => prop_assert!(report.to_string().contains('`'), "{report}"),
        }
    });
}
