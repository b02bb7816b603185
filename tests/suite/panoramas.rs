//! Equirectangular, fisheye and dome pictures: their stars, their glare, their crops and their 360° metadata.
//!
//! A star and its glare must be round on the sphere, so their shape in the picture is expected to have the
//! projection's own stretch. Metadata is read back by this program and by ffprobe.

use std::f64::consts::PI;

use kerr_render::render::{Options, Renderer};
use kerr_render::shade::Assets;

use crate::compare::{Limit, Reference};
use crate::stars::one_star;
use crate::support::*;

/// Settings for a view of the sky with no lensing, and with the hole too far away to see.
const FLAT: &str = "render.tracer=flat camera.r=1e9";

/// The standard deviations of the brightest spot along x and y, in pixels, within an ellipse of these `radii` around
/// its peak.
fn widths(light: &[f64], width: usize, radii: [f64; 2]) -> [f64; 2] {
    let position = |index: usize| [(index % width) as f64, (index / width) as f64];
    let peak = position((0..light.len()).max_by(|&a, &b| light[a].total_cmp(&light[b])).unwrap());
    let is_near = |index: &usize| {
        (0..2)
            .map(|axis| ((position(*index)[axis] - peak[axis]) / radii[axis]).powi(2))
            .sum::<f64>()
            < 1.0
    };
    [0, 1].map(|axis| {
        let moment = |power: i32| {
            (0..light.len())
                .filter(is_near)
                .map(|index| light[index] * position(index)[axis].powi(power))
                .sum::<f64>()
        };
        (moment(2) / moment(0) - (moment(1) / moment(0)).powi(2)).sqrt()
    })
}

#[test]
fn a_star_and_its_glare_are_round_on_the_sphere_near_a_pole() {
    let folder = ScratchFolder::new();
    // An equirectangular map is stretched along its rows by 1/cos(latitude).
    let stretch = 1.0 / 80.1f64.to_radians().cos();
    for projection in [
        "camera.projection=equirectangular",
        "camera.projection=equirectangular camera.fov=180 render.width=360 render.height=360",
    ] {
        let view =
            format!("{} {FLAT} render.width=720 {projection}", one_star(&folder, 40.1, 80.1));
        let light = render_light(&view);
        let [across, down] = widths(&luminance(&light), light.size().width, [20.0, 4.0]);
        assert_within("a polar star's width", across / 3.4 - 1.0, 0.05);
        assert_within("its height", down / 0.59 - 1.0, 0.05);
        let [across, down] = widths(
            &luminance(&render_light(&format!("{view} film.glare=1"))),
            light.size().width,
            [6.0 * stretch, 6.0],
        );
        assert_within("its glare's roundness", across / down / stretch - 1.0, 0.1);
    }
}

#[test]
fn a_star_and_its_glare_are_round_on_the_dome_at_a_fisheyes_rim() {
    let folder = ScratchFolder::new();
    // An equidistant fisheye stretches the sky tangentially by θ/sinθ.
    let stretch = 80f64.to_radians() / 80f64.to_radians().sin();
    let view = format!(
        "{} {FLAT} camera.projection=fisheye render.width=600",
        one_star(&folder, 80.0, 0.0)
    );
    for (glare, radii) in [(0, 4.0), (1, 12.0)] {
        let [outward, around] = widths(
            &luminance(&render_light(&format!("{view} film.glare={glare}"))),
            600,
            [radii, radii * stretch],
        );
        assert_within("roundness at a fisheye's rim", around / outward / stretch - 1.0, 0.05);
    }
}

#[test]
fn glare_conserves_flux_on_the_sphere_at_a_pole_and_keeps_a_uniform_sky_uniform_at_a_rim() {
    let folder = ScratchFolder::new();
    let on_sphere = |glare: u8| {
        let view = format!(
            "{} {FLAT} camera.projection=equirectangular render.width=512",
            one_star(&folder, 10.0, 89.6)
        );
        let light = luminance(&render_light(&format!("{view} film.glare={glare}")));
        (0..)
            .zip(light.chunks(512))
            .map(|(row, light)| {
                (PI * (f64::from(row) + 0.5) / 256.0).sin() * light.iter().sum::<f64>()
            })
            .sum::<f64>()
    };
    assert_within("light that glare makes at a pole", on_sphere(1) / on_sphere(0) - 1.0, 0.01);

    let white = folder.write_gray_png("white.png", 2, 1, |_, _| 255);
    let dome = luminance(&render_light(&format!(
        "{RAW_LIGHT} {FLAT} sky.texture={white} camera.projection=dome camera.yaw=180 render.width=200 film.glare=1"
    )));
    assert_within(
        "an even sky under glare",
        max_of(dome.iter().filter(|&&light| light > 0.0).map(|light| (light - 1.0).abs())),
        0.005,
    );
}

#[test]
fn a_crop_of_a_panorama_has_the_whole_pictures_glare_over_the_seam_and_at_the_rim() {
    for (view, crop) in [
        (
            "camera.projection=equirectangular camera.yaw=170 render.width=900",
            region(0, 200, 30, 40),
        ),
        (
            "camera.projection=equirectangular camera.pitch=-75 render.width=900",
            region(400, 0, 30, 40),
        ),
        ("camera.projection=dome camera.tilt=10 render.width=700", region(330, 650, 40, 50)),
    ] {
        let settings = format!("{SMOOTH_DISK} camera.r=40 sky.texture=none {view}");
        let [part, without_glare] = ["", "film.glare=0"].map(|glare| {
            let scene = scene(&format!("{settings} {glare}"));
            let options = Options { region: Some(crop), ..Options::default() };
            luminance(
                &Renderer::new(&scene, &Assets::default()).with(options).render().unwrap().light,
            )
        });
        let whole = luminance(&render_light(&settings).crop(crop).unwrap());
        Reference::new(whole, crop.size.width).assert_matches(
            "a map's crop against the whole",
            &part,
            Limit::OneCode,
            &without_glare,
        );
    }
}

#[test]
fn a_360_picture_of_any_shape_is_tagged_and_is_read_back_as_the_same_sky() {
    let folder = ScratchFolder::new();
    let view = format!("{RAW_LIGHT} {FLAT} camera.theta=90 camera.projection=equirectangular");
    let settings: String = view.split(' ').map(|setting| format!(" --set {setting}")).collect();
    folder.write("empty.toml", "");
    let wanted = luminance(&render_light(&format!("{view} sky.texture=grid render.width=32")));
    for (name, size, rows) in [
        ("tall.jpg", "640x360", 0..16),
        ("square.png", "400x400", 0..16),
        ("band.png", "640x160", 5..11),
    ] {
        folder.run_ok(&format!(
            "empty.toml {settings} --set sky.texture=grid --size {size} -o {name}"
        ));
        assert!(contains_text(&folder.read(name), "GPano:ProjectionType=\"equirectangular\""));
        assert_eq!(
            folder
                .run_ok(&format!("check empty.toml --set sky.texture={name}"))
                .stderr
                .lines()
                .count(),
            1
        );
        let read_back = |name: &str| {
            luminance(&render_light(&format!(
                "{view} sky.texture={} render.width=32",
                folder.path(name).display()
            )))
        };
        // A copy without the tags is stretched over the whole sphere.
        image::open(folder.path(name)).unwrap().save(folder.path("untagged.png")).unwrap();
        let (again, untagged) = (read_back(name), read_back("untagged.png"));
        let shown = 32 * rows.start..32 * rows.end;
        Reference::new(&wanted[shown.clone()], 32).assert_matches(
            "a panorama read back",
            &again[shown.clone()],
            // The square picture has the fewest pixels to a degree, and softens the grid's lines.
            if name == "square.png" { Limit::SideBySide } else { Limit::Unseen },
            &untagged[shown],
        );
        assert!(rows.start == 0 || again[..64].iter().all(|&light| light < 1e-3));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffprobe_shows_a_360_films_mapping_and_its_frames_still_decode() {
    let folder = ScratchFolder::new();
    folder.write(
        "all.toml",
        "camera.projection = 'equirectangular'\nsky.texture = 'grid'\nanimation.duration = 0.2",
    );
    let probe = |options: &str| {
        folder.run_ok(&format!("all.toml -o a.mp4 {options}"));
        let output = folder.run_tool("ffprobe", "-v error -count_frames -show_streams a.mp4");
        assert!(
            output.stdout.contains("nb_read_frames=5") && output.stderr.is_empty(),
            "{}",
            output.stderr
        );
        output.stdout
    };
    for size in ["128x64", "128x72"] {
        let found = probe(&format!("--size {size}"));
        assert!(
            found.contains("Spherical Mapping") && found.contains("projection=equirectangular"),
            "{found}"
        );
    }
    // This covers half of the longitudes, so the whole sphere would have 32 more pixels on each side.
    let half = probe("--size 64x64 --set camera.fov=180");
    assert!(
        half.contains("tiled equirectangular")
            && half.contains("bound_top=0")
            && half.contains("bound_left=3"),
        "{half}"
    );
    assert!(
        !probe("--size 64x64 --set keyframe=[{time=0.2,camera.fov=200}]").contains("Spherical")
    );
}
