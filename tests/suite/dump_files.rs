//! GRMHD dumps as files: what their headers say, how HDF5 stores them, and films of numbered ones.
//!
//! Each expected image is that of another dump which holds the same gas, by the rules of ipole's reader or of KHARMA's.

use std::collections::HashMap;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hdf5_pure::{DatasetBuilder, DeflateLevel};
use kerr_render::assets::{Assets, Contents, Resolver};
use kerr_render::output::{Delivery, FrameList, Order, Target, Watch};
use kerr_render::render::{Device, Renderer};
use kerr_render::scene::Animation;

use crate::compare::{Limit, Reference};
use crate::dump::{self, Dataset, Dump};
use crate::polarized::{parse_csv, set_flags};
use crate::radio::fits_header;
use crate::support::*;

/// The width and the height of the images here.
const SIDE: usize = 16;

/// Files in memory, with a count of the bytes that have been read from each.
#[derive(Clone, Default)]
struct CountedFiles {
    files: HashMap<PathBuf, Arc<[u8]>>,
    counts: Arc<Mutex<HashMap<PathBuf, usize>>>,
}

struct CountedReader {
    bytes: Cursor<Arc<[u8]>>,
    path: PathBuf,
    counts: Arc<Mutex<HashMap<PathBuf, usize>>>,
}

impl CountedFiles {
    fn with(mut self, name: &str, bytes: Vec<u8>) -> Self {
        self.files.insert(name.into(), bytes.into());
        self
    }

    /// The bytes that have been read from a file since the last call for it.
    fn take_count(&self, name: &str) -> usize {
        self.counts.lock().unwrap().remove(Path::new(name)).unwrap_or(0)
    }
}

impl Resolver for CountedFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents + '_>> {
        Ok(self.keep(path)?)
    }

    /// The reader's buffer is tiny, so that little is counted that was not asked for.
    fn keep(&self, path: &Path) -> io::Result<Box<dyn Contents + Send>> {
        let bytes = Cursor::new(self.files.get(path).ok_or(io::ErrorKind::NotFound)?.clone());
        let reader = CountedReader { bytes, path: path.into(), counts: self.counts.clone() };
        Ok(Box::new(BufReader::with_capacity(64, reader)))
    }

    fn names(&self, _: &Path) -> Vec<PathBuf> {
        self.files.keys().cloned().collect()
    }
}

impl Read for CountedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        *self.counts.lock().unwrap().entry(self.path.clone()).or_default() += count;
        Ok(count)
    }
}

impl Seek for CountedReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

/// The settings of a small image of a dump of [`Dump::from_riaf`], followed by `more`.
fn view_of(name: &str, more: &str) -> String {
    format!(
        "{} {} plasma.file={name} render.width={SIDE} render.height={SIDE} render.samples=1 {more}",
        dump::COMMON_SETTINGS,
        dump::snapshot_settings()
    )
}

/// The image of Stokes I in janskys of the file `a.h5`, or the error.
fn image_from(files: &CountedFiles, settings: &str) -> Result<Vec<f64>, String> {
    let scene =
        draft(&view_of("a.h5", settings)).check_from(files).map_err(|error| error.to_string())?;
    let assets = Assets::from_files(files.clone()).reload(&scene.look);
    let renderer = Renderer::new(&scene, &assets.map_err(|error| error.to_string())?);
    Ok(renderer.render().unwrap().radio.unwrap().flux.values().iter().map(|&x| x.into()).collect())
}

fn image(dump: &Dump, settings: &str) -> Vec<f64> {
    image_from(&CountedFiles::default().with("a.h5", dump.bytes()), settings).unwrap()
}

#[track_caller]
fn assert_refused(bytes: Vec<u8>, words: &[&str]) {
    let error = image_from(&CountedFiles::default().with("a.h5", bytes), "").unwrap_err();
    words.iter().for_each(|word| assert!(error.contains(word), "no {word:?} in\n{error}"));
}

fn with_numbers(dump: Dump, group: &str, numbers: &[(&str, f64)]) -> Dump {
    numbers.iter().fold(dump, |dump, &(name, number)| {
        dump.with(&format!("{group}/{name}"), Dataset::Float(number))
    })
}

fn flow() -> Dump {
    Dump::from_riaf([32, 16, 1])
}

/// Ionized helium has half the electrons of the same mass of hydrogen. With ions three times as hot as they, its mean
/// temperature is (2 + 3)/3 of theirs, and hydrogen's electrons have kT = u mₚ/ρ (3 + 4.5).
#[test]
fn molecular_weights_set_the_electrons_density_and_temperature() {
    let heating = "plasma.r_low=3 plasma.r_high=3";
    let helium = || {
        flow().with_cells(|cell| {
            let electron_temperature = 1836.1527 * cell[1] / cell[0] / 7.5;
            [&[2.0 * cell[0]], &cell[1..], &[electron_temperature * 5.0 / 3.0]].concat()
        })
    };
    let weights = [("mu_e", 2.0), ("mu_i", 4.0), ("mu_tot", 4.0 / 3.0)];
    Reference::new(image(&flow(), heating), SIDE).assert_matches(
        "a dump of helium",
        &image(&with_numbers(helium(), "header/weights", &weights), heating),
        Limit::Rounding,
        &image(&helium(), heating),
    );
    assert_refused(with_numbers(flow(), "header/weights", &weights).bytes(), &["ninth variable"]);
}

#[test]
fn variables_are_found_by_their_names() {
    let names = vec!["KTOT", "rho", "U1", "U2", "U3", "UU", "B1", "B2", "B3"];
    let reordered = flow()
        .with_cells(|cell| [&[f32::NAN, cell[0]], &cell[2..5], &cell[1..2], &cell[5..]].concat())
        .with("header/prim_names", Dataset::Texts(names));
    assert_eq!(image(&reordered, ""), image(&flow(), ""));

    let names = vec!["RHO", "PRESS", "U1", "U2", "U3", "B1", "B2", "B3"];
    let with_pressure = flow().with("header/prim_names", Dataset::Texts(names));
    assert_refused(with_pressure.bytes(), &["PRESS", "must name UU"]);
}

/// A grid that has lost its inner shells, as KHARMA's may, keeps its coordinates by naming their zero point.
#[test]
fn fmks_is_counted_from_its_zero_point() {
    let whole = || {
        let parameters = [
            ("a", 0.9),
            ("hslope", 1.0),
            ("mks_smooth", 0.5),
            ("poly_xt", 0.82),
            ("poly_alpha", 14.0),
            ("r_in", 5.0),
        ];
        with_numbers(flow(), "header/geom/mmks", &parameters)
            .with("header/metric", Dataset::Text("FMKS"))
    };
    let cropped = || {
        let Some(Dataset::F32Array(numbers, _)) = whole().0.remove("prims") else { unreachable!() };
        whole()
            .with("prims", Dataset::F32Array(numbers[8 * 16 * 8..].into(), [24, 16, 1, 8]))
            .with("header/n1", Dataset::Integer(24))
            .with("header/geom/startx1", Dataset::Float(0.2 + (100f64.ln() - 0.2) / 4.0))
    };
    let (reference, control) = (Reference::new(image(&whole(), ""), SIDE), image(&cropped(), ""));
    for group in ["header", "header/geom/mmks"] {
        let dump = with_numbers(cropped(), group, &[("fmks_zero_point", 0.2)]);
        reference.assert_matches("a cropped grid", &image(&dump, ""), Limit::OneCode, &control);
    }
}

/// A ray that passes a sphere of radius r has an impact parameter over r/√(1 − 2/r), which is 6.45 for r = 5.
#[test]
fn there_is_no_gas_beyond_the_headers_radius_or_in_a_cone_that_the_grid_lacks() {
    let corner = |dump: &Dump| image(dump, "camera.field=12")[0];
    assert!(corner(&flow()) > 0.0);
    for name in ["r_out", "Rout"] {
        assert_eq!(corner(&with_numbers(flow(), "header/geom/mks", &[(name, 5.0)])), 0.0);
    }
    // The cone is 10.8° wide. A ray that is 0.1 M from the axis stays in it until it is inside the horizon.
    let on_axis = |dump: &Dump| image(dump, "camera.theta=0 camera.field=0.14")[0];
    let with_cones =
        with_numbers(flow(), "header/geom", &[("startx2", 0.04), ("dx2", 0.92 / 16.0)]);
    assert!(on_axis(&flow()) > 0.0 && on_axis(&with_cones) == 0.0);
}

#[test]
fn a_header_that_cannot_be_followed_is_refused() {
    let changed = |name: &str, dataset: Dataset| flow().with(name, dataset).bytes();
    for (bytes, words) in [
        (changed("header/geom/dx2", Dataset::Float(0.5 / 16.0)), "θ from 0.0° to 90.0°"),
        (changed("header/geom/startx2", Dataset::Float(-0.03)), "pole to pole"),
        (changed("header/has_derefine_poles", Dataset::Integer(1)), "has_derefine_poles"),
        (changed("header/geom/mks/R0", Dataset::Float(0.3)), "R0 = 0.3"),
        (changed("header/base", Dataset::Text("SPHERICAL_BL")), "Kerr–Schild"),
        (changed("header/geom/mks/r_in", Dataset::Float(200.0)), "no gas"),
        (changed("header/gam_e", Dataset::Text("4/3")), "gam_e is not a number"),
        (changed("t", Dataset::Float(f64::NAN)), "/t is NaN"),
    ] {
        assert_refused(bytes, &["a.h5", words]);
    }
}

#[test]
fn a_simulation_with_radiation_is_shown_only_in_its_own_units() {
    let units = [("M_unit", 1e19), ("L_unit", 4e6 * 1.47704e5)];
    let dump = |flag: i64| {
        with_numbers(flow(), "header/units", &units)
            .with("header/has_radiation", Dataset::Integer(flag))
    };
    assert_refused(dump(1).bytes(), &["radiation", "`plasma.mass_unit` = 1.0000e19", "4.0011e6"]);
    assert_eq!(image(&dump(1), "plasma.mass_unit=1e19"), image(&flow(), "plasma.mass_unit=1e19"));
    assert_eq!(image(&dump(0), ""), image(&flow(), ""));
}

#[test]
fn any_chunks_and_filters_give_the_same_image_and_are_read_once() {
    let make = || {
        let mut cell_number = 0.0f32;
        Dump::from_riaf([24, 16, 14]).with_cells(|cell| {
            cell_number += 1.0;
            [&[cell[0] * (1.0 + 0.5 * cell_number.sin())], &cell[1..], &[cell_number; 3]].concat()
        })
    };
    let read = |bytes: Vec<u8>| {
        let files = CountedFiles::default().with("a.h5", bytes);
        (image_from(&files, "").unwrap(), files.take_count("a.h5"))
    };
    let (expected, _) = read(make().with_cells(|cell| cell[..8].into()).bytes());
    let stores: [fn(&mut DatasetBuilder); 5] = [
        |_| {},
        |cells| _ = cells.with_chunks(&[24, 16, 14, 11]).with_deflate(DeflateLevel::One),
        |cells| _ = cells.with_chunks(&[7, 5, 4, 3]).with_shuffle().with_deflate(DeflateLevel::One),
        |cells| _ = cells.with_chunks(&[24, 8, 14, 1]).with_lzf().with_fletcher32(),
        |cells| _ = cells.with_chunks(&[1, 16, 14, 11]),
    ];
    for (index, store) in stores.into_iter().enumerate() {
        let bytes = make().bytes_stored(store);
        let (length, (found, count)) = (bytes.len(), read(bytes));
        assert_eq!(found, expected, "storage {index}");
        assert!(count < length * 3 / 2, "storage {index}: {count} bytes were read of {length}");
    }
}

/// `tests/dumps/make_unreadable.py` wrote the files.
#[test]
fn a_sound_file_that_cannot_be_read_is_refused_with_the_cause_and_a_way_round() {
    for (name, words) in [
        ("szip.h5", ["szip", "h5repack -f NONE"]),
        ("hdf5-2.0.h5", ["HDF5 2.0", "h5repack -f NONE"]),
        ("linked.h5", ["link to another file", "h5repack --merge"]),
    ] {
        assert_refused(std::fs::read(repo_path("tests/dumps").join(name)).unwrap(), &words);
    }
    assert_refused(b"\x1f\x8b\x08".into(), &["gunzip"]);
    assert_refused(b"version https://git-lfs".into(), &["git lfs pull"]);
    assert_refused(Vec::new(), &["empty"]);
}

#[test]
fn a_frame_in_janskys_reads_no_other_frames_dump_after_the_first_check() {
    let names = ["d_1.h5", "d_2.h5", "d_3.h5", "d_4.h5"];
    let files =
        names.iter().fold(CountedFiles::default(), |files, name| files.with(name, flow().bytes()));
    let (draft, folder) = (draft(&view_of("d_#.h5", "")), ScratchFolder::new());
    let film = Animation::from_files(&draft, &files).unwrap();
    assert!(names.iter().all(|name| files.take_count(name) > 0));

    let frames = Some(FrameList::of(NonZeroU32::new(2)));
    let order = Order { output: Some(folder.path("a.fits")), frames, ..Order::default() };
    let target = Target::new(&film, &film.scene_at(0.0).unwrap(), &order).unwrap();
    let (assets, provenance) = (Assets::from_files(files.clone()), draft.provenance_from(&files));
    Delivery::new(&target, &film, assets, &Device::default(), provenance)
        .run(Watch::default())
        .unwrap();
    assert_eq!(names.map(|name| files.take_count(name) > 0), [true, true, false, false]);
}

/// For 6.2e9 Suns GM/c³ is 30,538 s, so 100 M are 35.345 days.
#[test]
fn a_fits_frame_has_its_dumps_time_and_name_and_the_electrons_model() {
    let folder = ScratchFolder::new();
    let long_name = format!("é{}'s", "x".repeat(70));
    for (name, time) in [("d_1", 1000.0), ("d_2", 1100.0), (&long_name, 1200.0)] {
        folder.write(&format!("{name}.h5"), flow().with("t", Dataset::Float(time)).bytes());
    }
    folder.write(
        "a.toml",
        "black_hole.mass = 6.2e9\ncamera.projection = 'distant'\nrender = { width = 2, samples = 1 }\n\
         plasma = { model = 'snapshot', file = 'd_#.h5', mass_unit = 1e25, r_low = 2, r_high = 30, sigma_cut = 4 }",
    );
    folder.run_ok("a.toml -q -o f#.fits");
    folder.run_ok(&format!("a.toml -q -o f3.fits --set plasma.file={long_name}.h5"));
    let headers = [1, 2, 3].map(|frame| fits_header(&folder.read(&format!("f{frame}.fits"))));
    for pair in headers.windows(2) {
        let [before, after] = [0, 1].map(|at| pair[at]["MJD"].parse::<f64>().unwrap());
        assert_within("the days between two dumps", after - before - 35.345, 1e-3);
    }
    assert_eq!(
        ["MODEL", "DUMP", "SIMTIME", "RLOW", "RHIGH", "SIGMACUT"].map(|key| &headers[1][key]),
        ["snapshot", "d_2.h5", "1100.0", "2.0", "30.0", "4.0"]
    );
    assert_eq!(headers[2]["DUMP"], format!("%C3%A9{}&", "x".repeat(61)));
    assert!(contains_text(&folder.read("f3.fits"), "CONTINUE  'xxxxxxxxx''s.h5'"));
}

#[test]
fn a_frame_is_resumed_only_if_all_of_its_dump_and_the_films_peak_are_unchanged() {
    let folder = ScratchFolder::new();
    // Each dump has 1 MiB, and the gas beyond r = 4 is after its first quarter.
    let write = |number: u32, inner: f32, outer: f32| {
        let mut index = 0;
        let dump = Dump::from_riaf([32, 16, 64]).with_cells(|cell| {
            index += 1;
            let factor = if index > 9 * 16 * 64 { outer } else { inner };
            [&[factor * cell[0], factor * cell[1]], &cell[2..]].concat()
        });
        folder.write(&format!("d_{number}.h5"), dump.bytes());
    };
    folder.write("a.toml", "animation.shutter = 0");
    let flags = set_flags(&view_of("d_#.h5", "render.width=4 render.height=4"));
    let resume = || folder.run_ok(&format!("a.toml -o f/#.exr --resume{flags}")).stderr;
    write(1, 1.0, 1.0);
    write(2, 0.1, 0.1);
    resume();
    write(2, 0.1, 0.2);
    assert!(resume().contains("1 frame rendered and 1 already finished"));
    write(2, 0.1, 100.0);
    assert!(resume().contains("replacing 2 of"));
}

#[test]
fn numbered_dumps_make_a_film_with_their_own_times_and_one_mass_unit() {
    let folder = ScratchFolder::new();
    for (number, factor) in [(980, 1.0), (990, 1.0), (1000, 0.01)] {
        let mut dump =
            Dump::from_riaf([32, 16, 1]).with("t", Dataset::Float(5.0 * f64::from(number)));
        let Some(Dataset::F32Array(numbers, _)) = dump.0.get_mut("prims") else { unreachable!() };
        numbers
            .chunks_mut(8)
            .for_each(|cell| cell[5..].iter_mut().for_each(|field| *field *= factor));
        folder.write(&format!("run/dump_{number:08}.h5"), dump.bytes());
    }
    folder.write("run/a.toml", "camera.projection = 'distant'\nplasma = { model = 'snapshot', file = 'dump_########.h5', flux = 2 }");
    let rows = parse_csv(&folder.run_ok("curve run/a.toml").stdout);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[0])), [4900.0, 4950.0, 5000.0]);
    assert!(
        (rows[0][1] - 2.0).abs() < 0.002 && rows[1][1] == rows[0][1] && rows[2][1] < 0.2,
        "{rows:?}"
    );
    folder.run_ok("run/a.toml --size 8x8 --set render.samples=1 -o f/#.fits");
    // The pixels are in the last block of 2880 bytes.
    let [first, second, third] = [1, 2, 3].map(|frame| {
        folder.read(&format!("f/{frame}.fits")).rchunks(2880).next().unwrap().to_vec()
    });
    assert!(folder.list("f").len() == 3 && first == second && first != third);

    folder.write(
        "run/dump_00001010.h5",
        Dump::from_riaf([4, 4, 1]).with("header/geom/mks/a", Dataset::Float(0.5)).bytes(),
    );
    folder.assert_refuses("check run/a.toml", &["dump_00001010.h5", "spin"]);
    folder.assert_refuses(
        "check run/a.toml --set plasma.file=other_%04d.h5",
        &["no file is numbered"],
    );
}

#[test]
fn a_film_of_dumps_is_resumed_only_from_the_same_dumps_wherever_they_are() {
    let folder = ScratchFolder::new();
    let dump = |time: f64| flow().with("t", Dataset::Float(time)).bytes();
    for run in ["run", "copy"] {
        folder.write(
            &format!("{run}/a.toml"),
            "camera.projection = 'distant'\nrender = { width = 4, samples = 1 }\n\
             plasma = { model = 'snapshot', file = 'dump_##.h5', mass_unit = 1e19 }",
        );
        folder.write(&format!("{run}/dump_01.h5"), dump(5.0));
        folder.write(&format!("{run}/dump_02.h5"), dump(10.0));
    }
    let resume = |run: &str| folder.run_ok(&format!("{run}/a.toml -o f/#.png --resume")).stderr;
    assert!(!resume("run").contains("already finished"));
    assert!(resume("copy").contains("2 already finished"));
    folder.write("copy/dump_02.h5", dump(15.0));
    assert!(resume("copy").contains("1 frame rendered and 1 already finished"));
    // Any fitted mass unit is the first dump's, so every frame depends on that one.
    folder.write("copy/dump_01.h5", dump(6.0));
    assert!(!resume("copy").contains("already finished"));
    folder.write("copy/dump_00.h5", dump(0.0));
    assert!(!resume("copy").contains("already finished"));
}

#[test]
fn a_dump_is_read_as_other_programs_write_it_and_a_broken_one_is_refused_with_its_cause() {
    let (folder, good) = (ScratchFolder::new(), || Dump::from_riaf([16, 8, 4]));
    folder.write("a.toml", "camera.projection = 'distant'\nplasma = { model = 'snapshot', file = 'a.h5', mass_unit = 1e19 }");
    let render = |dump: Dump| {
        folder.write("a.h5", dump.bytes());
        folder.run_ok("a.toml -q --size 6x6 --set render.samples=1 -o a.fits");
        folder.read("a.fits")
    };
    let Some(Dataset::F32Array(mut numbers, shape)) = good().0.remove("prims") else {
        unreachable!()
    };
    let wide = numbers
        .chunks(8)
        .flat_map(|cell| cell.iter().map(|&number| number.into()).chain([7.0, 7.0]));
    let converted = good()
        .with("prims", Dataset::F64Array(wide.collect(), [16, 8, 4, 10]))
        .with("header/n1", Dataset::Float(16.0))
        .with("header/geom/startx2", Dataset::Integer(0))
        .with("header/gam_e", Dataset::Float(4.0 / 3.0));
    assert!(render(converted) == render(good()));
    assert!(
        folder.run_ok("check a.toml --set black_hole.spin=0.2").stderr.contains("whose own is 0.9")
    );
    folder.assert_refuses("check a.toml --set plasma.flux=1", &["remove one"]);

    numbers[8 * 37 + 3] = f32::NAN;
    let (mut without_gamma, whole) =
        (good(), std::fs::read(repo_path("tests/dumps/mks.h5")).unwrap());
    without_gamma.0.remove("header/gam");
    let pyharm_style = ["a", "hslope", "poly_xt", "poly_alpha"]
        .into_iter()
        .fold(good().with("header/metric", Dataset::Text("MMKS")), |dump, name| {
            dump.with(&format!("header/geom/mmks/{name}"), Dataset::Float(0.5))
        });
    for (bytes, words) in [
        (
            good().with("prims", Dataset::F32Array(numbers, shape)).bytes(),
            "U2 is NaN in the cell [1, 1, 1]",
        ),
        (good().with("header/metric", Dataset::Text("EKS")).bytes(), "\"EKS\""),
        (good().with("header/n2", Dataset::Integer(9)).bytes(), "shape"),
        (good().with("header/geom/mks/a", Dataset::Float(1.2)).bytes(), "mks/a is 1.2"),
        (good().with("header/geom/dx3", Dataset::Float(1.0)).bytes(), "whole turn"),
        (without_gamma.bytes(), "no /header/gam"),
        (pyharm_style.bytes(), "mks_smooth"),
        (whole[..whole.len() / 2].into(), "cut short"),
        (whole[..300].into(), "cut short"),
        (b"rho,u".into(), "not an HDF5 file"),
    ] {
        folder.write("a.h5", bytes);
        folder.assert_refuses("a.toml -o a.png", &["a.h5", words]);
    }
}
