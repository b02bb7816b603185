//! Animations ("films"): keyframes, camera paths along geodesics, motion blur, frame sequences and videos.
//!
//! Expected values come from the manual's rules for keyframes, from closed forms such as Kepler's period, from
//! brute-force motion blur, and from decoding the files with other programs.

use kerr_render::render::{Exposure, Movie, Options, Renderer};
use kerr_render::scene::{Animation, Draft};
use kerr_render::shade::Assets;

use crate::compare::{Limit, Reference};
use crate::support::*;

/// The camera's Boyer–Lindquist r at a time in the film.
fn radius(animation: &Animation, seconds: f64) -> f64 {
    animation.scene_at(seconds).unwrap().optics.camera.placement().r
}

#[test]
fn keyframes_are_interpolated_smoothly_and_without_overshoot() {
    let film = animation(
        "camera.r = 50\nkeyframe = [{ time = 1, camera.r = 11 }, { time = 4, camera.r = 10 }, { time = 5, camera.r = 30, ease = \"in\" }]",
        "",
    );
    assert_eq!(
        (film.frames(), [0.0, 1.0, 4.0, 5.0].map(|time| radius(&film, time))),
        (120, [50.0, 11.0, 10.0, 30.0])
    );
    let falling: Vec<f64> = (0..=400).map(|step| radius(&film, f64::from(step) / 100.0)).collect();
    assert!(falling.is_sorted_by(|a, b| a >= b));
    let speed = |time: f64| (radius(&film, time + 1e-6) - radius(&film, time)) / 1e-6;
    assert!((speed(1.0) - speed(1.0 - 1e-6)).abs() < 1e-2 && speed(5.0 - 1e-6).abs() < 1e-2);
    assert_eq!(radius(&animation("keyframe = [{ time = 2, camera.r = 20 }]", ""), 1.0), 40.0);
    assert_eq!(film.scene_at(2.0).unwrap().look.time, 20.0);
}

#[test]
fn a_lone_keyframe_starts_from_the_default_that_the_manual_gives() {
    let keys = "camera.fov = 15, sky.brightness = 0.375, film.glare = 0.8, disk.inner = 8";
    let halfway =
        animation(&format!("keyframe = [{{ time = 2, {keys} }}]"), "").scene_at(1.0).unwrap();
    assert_eq!(halfway.optics.camera.placement().projection.field(), 30.0);
    assert_eq!(
        [halfway.look.sky.brightness, halfway.film.glare, halfway.optics.disk.unwrap().inner],
        [0.25, 0.5, 7.0]
    );

    let automatic = Draft::parse("keyframe = [{ time = 2, film.exposure = 1 }]").unwrap();
    assert!(Animation::new(&automatic).err().unwrap().message().contains("start from"));
}

#[test]
fn a_disk_that_only_keyframes_mention_gets_the_period_of_a_loop() {
    let film = animation(
        "keyframe = [{ time = 1, disk.outer = 12 }]",
        "animation.loop=true animation.duration=2",
    );
    assert_eq!(
        film.scene_at(0.0).unwrap().look.matter.disk.as_ref().unwrap().gas.period,
        Some(20.0)
    );
}

#[test]
fn a_loop_ends_as_it_starts_with_gas_or_with_a_texture() {
    for disk in ["", "disk.texture=swatches", "disk.texture=swirl"] {
        let picture = |loops: bool, seconds: f64| {
            let settings = format!("render.width=96 animation.loop={loops} {disk}");
            let scene = built_in_animation("orbit", &settings).scene_at(seconds).unwrap();
            luminance(&render_picture(&scene).light)
        };
        // Without `loop` the camera still comes back, but the disk does not.
        let [end, unlooped_end] = [true, false].map(|loops| picture(loops, 20.0 - 1e-9));
        let what = format!("a loop's seam {disk}");
        Reference::new(picture(true, 0.0), 96).assert_matches(
            &what,
            &end,
            Limit::OneCode,
            &unlooped_end,
        );
    }
}

#[test]
fn frames_with_the_same_rays_are_not_traced_again() {
    let geodesic = animation(
        "[camera]\nr = 10\ntheta = 90\nmotion = \"orbit\"\npath = \"geodesic\"\n[animation]\nloop = true",
        "render.width=32",
    );
    // The film lasts one orbit, whose period is Kepler's: 2π r^1.5.
    assert!(
        (geodesic.scene_at(10.0).unwrap().look.time / (std::f64::consts::TAU * 1000f64.sqrt())
            - 1.0)
            .abs()
            < 1e-12
    );
    for film in [built_in_animation("orbit", "render.width=32"), geodesic] {
        let mut movie = Movie::new(&film, Assets::default());
        movie.frame(1, Some(2), Options::default()).unwrap();
        let second = movie.frame(2, None, Options::default()).unwrap();
        assert!(second.rays == 0 && second.light == render_frame(&film, 2).light);
    }
}

/// At a spin of 0.9 the outer horizon is at r = 1.436, and the inner one at 0.564.
#[test]
fn a_fall_crosses_the_horizon_without_a_jump_and_ends_above_the_inner_one() {
    let film = animation(
        "",
        "black_hole.spin=0.9 camera.r=16 camera.theta=76 camera.motion=free-fall camera.path=geodesic camera.projection=equirectangular \
         camera.fov=280 disk.outer=12 render.shifts=color render.width=48 render.height=48 animation.duration=15 animation.shutter=0",
    );
    let crossing =
        (1..=film.frames()).find(|&frame| radius(&film, film.shutter(frame)[0]) < 1.436).unwrap();
    assert!((0.564..1.0).contains(&radius(&film, 1e3)));
    let frames: Vec<_> =
        (crossing - 3..crossing + 3).map(|number| render_frame(&film, number)).collect();
    let step = |from: usize, to: usize| {
        let reference = Reference::new(luminance(&frames[from].light), 48);
        reference.local_difference(&luminance(&frames[to].light))
    };
    // The control is the jump of one dropped frame.
    let (limit, across, with_jump) = (1.3 * step(1, 2).max(step(3, 4)), step(2, 3), step(2, 4));
    assert!(across < limit && with_jump > limit, "{across} and {with_jump}, against {limit}");
    assert!(frames.windows(3).all(|three| {
        (three[0].exposure - 2.0 * three[1].exposure + three[2].exposure).abs() < 0.01
    }));
}

#[test]
fn in_the_plunge_the_shadow_never_shrinks_and_a_third_of_the_film_is_inside_the_horizon() {
    let film =
        built_in_animation("plunge", "render.width=160 render.height=160 disk.visible=false");
    let shadow_area = |seconds: u32| {
        let fates = fates_of(&film.scene_at(seconds.into()).unwrap());
        fates
            .values()
            .iter()
            .filter(|fate| !matches!(fate, kerr_render::trace::Fate::Sky { .. }))
            .count()
    };
    let areas: Vec<_> = (0..=20).map(shadow_area).collect();
    assert!(areas.is_sorted(), "{areas:?}");
    assert!(
        radius(&film, 2.0 / 3.0 * film.duration()) < 1.436
            && radius(&film, film.duration()) > 0.564
    );
}

/// Without spin a circular orbit stays in one plane, so the sky must move at a constant rate.
#[test]
fn a_camera_passes_over_a_pole_without_flipping() {
    for (east, turn) in
        [(0.0, ""), (0.01, "camera.yaw=50 camera.pitch=20"), (-0.1, "camera.roll=30")]
    {
        // At r = 18 a circular orbit has the speed 1/4, and passes the pole after about 110 M.
        let north = -f64::sqrt(0.0625 - east * east);
        let film = animation(
            &format!(
                "camera = {{ r = 18, theta = 90, path = 'geodesic', motion.velocity = [0, {north}, {east}] }}"
            ),
            &format!("animation.rate=20 render.width=2 render.height=2 camera.fov=120 {turn}"),
        );
        let corner = |step: i32| match fates_of(&film.scene_at(f64::from(step) * 0.1).unwrap())
            .values()[0]
        {
            kerr_render::trace::Fate::Sky { direction, .. } => nalgebra::Vector3::from(direction),
            other => panic!("{other:?}"),
        };
        let moves: Vec<f32> =
            (0..100).map(|step| (corner(step + 1) - corner(step)).norm()).collect();
        assert!(moves.iter().all(|step| (step / moves[0] - 1.0).abs() < 0.01), "{moves:?}");
    }
}

#[test]
fn a_motion_blurred_star_is_a_smooth_streak_with_its_whole_flux() {
    let folder = ScratchFolder::new();
    for turning in ["camera.phi", "camera.yaw", "sky.yaw"] {
        let star = format!(
            "{} render.tracer=flat camera.r=1e6 camera.pitch=2 camera.fov=10 render.width=200 render.height=9",
            crate::stars::one_star(&folder, 0.0, 2.0)
        );
        let text = format!(
            "keyframe = [{{ time = 0, {turning} = -1.5 }}, {{ time = 1, {turning} = 1.5 }}]\nanimation.fps = 1"
        );
        let [sharp, blurred] = [0, 1].map(|shutter| {
            luminance(
                &render_frame(&animation(&text, &format!("{star} animation.shutter={shutter}")), 1)
                    .light,
            )
        });
        assert_within(
            "a streak's flux",
            blurred.iter().sum::<f64>() / sharp.iter().sum::<f64>() - 1.0,
            0.02,
        );
        let columns: Vec<f64> =
            (75..125).map(|col| blurred.iter().skip(col).step_by(200).sum()).collect();
        assert_within(
            "a streak's ripple",
            columns.iter().copied().fold(0.0, f64::max)
                / columns.iter().copied().fold(1e9, f64::min)
                - 1.0,
            0.03,
        );
    }
}

#[test]
fn motion_blur_is_the_mean_of_many_sharp_pictures() {
    let settings =
        "render.width=128 film.exposure=0 film.glare=0 animation.fps=3 animation.shutter=1";
    let film = built_in_animation("fly-by", settings);
    // One time sample is the sharp picture in the middle of the shutter interval.
    let [mean, sharp] = [32, 1].map(|samples| reference_motion_blur(&film, 14, samples, None));
    let blurred = luminance(&render_frame(&film, 14).light);
    Reference::new(mean, 128).assert_matches("motion blur", &blurred, Limit::SideBySide, &sharp);
}

#[test]
fn a_frames_renderer_that_gets_another_scene_drops_the_frames_motion_blur() {
    let film = built_in_animation("fly-by", "render.width=32 animation.fps=1 animation.shutter=1");
    let mut renderer =
        Movie::new(&film, Assets::default()).renderer(5, Options::default()).unwrap();
    let still = scene("render.width=32 sky.texture=grid");
    renderer.set_scene(&still).unwrap();
    let wanted = Renderer::new(&still, renderer.assets()).render().unwrap();
    assert!(renderer.render().unwrap().light == wanted.light);
}

#[test]
fn a_helper_gives_no_tile_of_a_scene_that_is_invalid_while_its_shutter_is_open() {
    let film = animation(
        "camera.r = 9\nkeyframe = [{ time = 0.25, camera.r = 1 }, { time = 0.5, camera.r = 9 }]",
        "render.width=8 sky.texture=none animation.fps=1 animation.shutter=1",
    );
    let renderer = Movie::new(&film, Assets::default()).renderer(1, Options::default()).unwrap();
    let helper = renderer.helper(Exposure { stops: 0.0, peak: None }).unwrap();
    assert!(helper.tile(0).is_empty() && helper.check().unwrap_err().message().contains("horizon"));
}

#[test]
fn a_dome_has_its_front_at_the_bottom() {
    let fates =
        fates_of(&scene("camera.projection=dome camera.tilt=30 camera.r=100 render.width=181"));
    let dark: Vec<_> = (0..181 * 181)
        .filter(|&i| fates.values()[i] == kerr_render::trace::Fate::Horizon)
        .collect();
    // A pixel is about a degree. With a tilt of 30°, the hole is 60 pixels below the center, which is (90, 90).
    let mean = |coordinate: fn(&usize) -> usize| {
        (dark.iter().map(coordinate).sum::<usize>() as f64 / dark.len() as f64).round()
    };
    assert_eq!([mean(|i| i % 181), mean(|i| i / 181)], [90.0, 150.0]);
}

/// Arguments for a film of 12 tiny frames.
const FILM: &str = "fly-by --size 32x18 --set sky.texture=none --set animation.fps=1";

#[test]
fn a_frame_has_the_same_bytes_alone_and_in_sequence() {
    let folder = ScratchFolder::new();
    folder.run_ok(&format!("{FILM} -o all/a.####.png"));
    folder.run_ok(&format!("{FILM} -o some/a.####.png --frames 1-3,5,7-12:2"));
    folder.run_ok(&format!("{FILM} -o alone.png --frames 9"));
    folder.run_ok(&format!("{FILM} -o first.png"));
    assert_eq!((folder.list("all").len(), folder.list("some").len()), (12, 7));
    assert!(folder.list("some").iter().all(|name| folder.read(&format!("some/{name}")) == folder.read(&format!("all/{name}"))));
    assert!(
        folder.read("alone.png") == folder.read("all/a.0009.png")
            && folder.read("first.png") == folder.read("all/a.0001.png")
    );
}

#[test]
fn resume_renders_what_a_kill_or_a_change_left_undone() {
    for extension in ["png", "exr"] {
        let folder = ScratchFolder::new();
        let film = format!("{FILM} --set animation.fps=6 --resume -o a.##.{extension}");
        let mut child = folder.command(PROGRAM, &film).spawn().unwrap();
        wait_until("two frames", || folder.path(&format!("a.02.{extension}")).exists());
        child.kill().unwrap();
        child.wait().unwrap();
        let done: Vec<_> =
            folder.list(".").into_iter().filter(|name| name.starts_with("a.")).collect();
        assert!(done.iter().all(|name| image::open(folder.path(name)).is_ok()));
        let first = folder.read(&done[0]);
        folder.write(&done[0], &first[..first.len() - 40]);
        let stderr = folder.run_ok(&film).stderr;
        assert!(stderr.contains(&format!("and {} already finished", done.len() - 1)), "{stderr}");
        assert!(stderr.contains("replacing 1 of the files"), "{stderr}");
        assert!(folder.read(&done[0]) == first);

        let skips_frames = |settings: &str| {
            folder
                .run_ok(&format!("{film} --frames 1-2 {settings}"))
                .stderr
                .contains("already finished")
        };
        assert!(skips_frames("") && !skips_frames("--set disk.seed=1"));
        for code in [10, 20] {
            folder.write_gray_png("sky.png", 2, 1, |_, _| code);
            assert!(
                !skips_frames("--set sky.texture=sky.png")
                    && skips_frames("--set sky.texture=sky.png")
            );
        }
    }
}

#[test]
fn a_film_that_cannot_be_made_is_refused_before_it_starts() {
    let folder = ScratchFolder::new();
    folder.assert_refuses("orbit -o a.mp4 --size 33x18", &["34x18"]);
    folder.assert_refuses("orbit -o a.mp4 --resume", &["####"]);
    folder.assert_refuses("orbit --resume", &["--output"]);
    folder.assert_refuses("orbit -o a.png --frames 1-2", &["####"]);

    folder.assert_refuses("orbit -o a.##.png --frames 481", &["480"]);
    folder.assert_refuses("orbit -o a.gif --set animation.duration=1e6", &["limit"]);
    let missing = run_command(folder.command(PROGRAM, "orbit -o a.mp4").env("PATH", ""));
    assert!(missing.status == Some(1) && missing.stderr.contains("ffmpeg"));
    folder.write("in.toml", "camera.r = 9\n[[keyframe]]\ntime = 5\ncamera.r = 1");
    folder.assert_refuses("in.toml -o a.gif", &["in.toml:4", "horizon", "s of the film"]);
    assert_eq!(folder.list("."), ["in.toml"]);
}

#[test]
fn a_gif_has_every_frame_and_the_right_duration() {
    let folder = ScratchFolder::new();
    folder.run_ok(&format!("{FILM} --set animation.fps=24 --set animation.duration=0.5 -o a.gif"));
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames: Vec<_> = options
        .read_info(&folder.read("a.gif")[..])
        .unwrap()
        .into_iter()
        .map(Result::unwrap)
        .collect();
    // A GIF's delays are in hundredths of a second.
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay).sum::<u16>()), (12, 50));
    let gray = |rgba: &[u8]| {
        Vec::from_iter(
            rgba.chunks(4).map(|pixel| pixel[..3].iter().map(|&code| f64::from(code)).sum::<f64>()),
        )
    };
    let png = |flags: &str| {
        folder.run_ok(&format!(
            "{FILM} --set animation.fps=24 --set animation.duration=0.5 -o a.png {flags}"
        ));
        gray(&image::open(folder.path("a.png")).unwrap().to_rgba8())
    };
    // The limit is one step of a palette with twenty levels of gray. The control is another frame.
    let [first, last] = [0, 11].map(|index| gray(&frames[index].buffer));
    Reference::new(png("--frames 12"), 32).assert_matches(
        "a GIF's frame",
        &last,
        Limit::Fraction(0.05),
        &first,
    );
}

#[test]
#[cfg(unix)]
fn a_failing_ffmpeg_or_an_interrupt_leaves_the_earlier_file_and_no_temporary_one() {
    use nix::sys::signal::{Signal, kill};
    let folder = ScratchFolder::new();
    folder.write("a.mp4", "earlier");
    folder.write("a.gif", "earlier");
    // `ls` stands in for an ffmpeg that fails at once.
    std::fs::create_dir(folder.path("bin")).unwrap();
    std::os::unix::fs::symlink("/bin/ls", folder.path("bin/ffmpeg")).unwrap();
    let died = run_command(
        folder.command(PROGRAM, &format!("{FILM} -o a.mp4")).env("PATH", folder.path("bin")),
    );
    assert!(died.status == Some(1) && died.stderr.contains("ffmpeg failed"), "{}", died.stderr);

    let mut child = folder
        .command(PROGRAM, &format!("{FILM} --set animation.fps=50 --size 640x360 -o a.gif"))
        .spawn()
        .unwrap();
    wait_until("the film to start", || {
        folder.list(".").iter().any(|name| folder.path(name).join("part").exists())
    });
    kill(nix::unistd::Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(folder.list("."), ["a.gif", "a.mp4", "bin"]);
    assert!(folder.read("a.mp4") == b"earlier" && folder.read("a.gif") == b"earlier");
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_h264_video_has_the_right_frames_rate_color_tags_and_mean_color() {
    let folder = ScratchFolder::new();
    let film = "terminal --size 320x180 --set animation.duration=0.5 --set animation.fps=30";
    folder.run_ok(&format!("{film} --output=-a.mp4"));
    let found = folder.run_tool("ffprobe", "-v error -count_frames -show_streams ./-a.mp4").stdout;
    for line in [
        "codec_name=h264",
        "pix_fmt=yuv420p",
        "nb_read_frames=15",
        "r_frame_rate=30/1",
        "color_range=tv",
        "color_space=bt709",
        "color_primaries=bt709",
        "color_transfer=iec61966-2-1",
    ] {
        assert!(found.lines().any(|found| found == line), "no {line} in {found}");
    }
    folder.run_ok(&format!("{film} -o a.png"));
    folder.run_tool(
        "ffmpeg",
        "-v error -i ./-a.mp4 -frames:v 1 -sws_flags accurate_rnd+full_chroma_int b.png",
    );
    let [ours, decoded] =
        ["a.png", "b.png"].map(|name| image::open(folder.path(name)).unwrap().to_rgb8());
    for channel in 0..3 {
        let mean = |image: &image::RgbImage| {
            image.pixels().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / 57600.0
        };
        assert_within("a video's mean color, in codes", mean(&ours) - mean(&decoded), 1.5);
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs ffmpeg"]
fn a_video_that_runs_out_of_space_leaves_the_earlier_file() {
    let folder = ScratchFolder::new();
    folder.write("-a.mp4", "earlier");
    let film = "terminal --size 320x180 --set animation.duration=0.25 -o -a.mp4";
    let output = crate::files::run_with_limits(&folder, "trap '' XFSZ; ulimit -f 4", film);
    assert!(output.status == Some(1) && output.stderr.contains("-a.mp4"), "{}", output.stderr);
    assert!(folder.list(".") == ["-a.mp4"] && folder.read("-a.mp4") == b"earlier");
}
