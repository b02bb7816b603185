//! Scene files as editors really save them: other encodings, line endings, spellings of keys, and awkward paths.
//! Each variant must give the same scene as its plain form.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use kerr_render::assets::{Contents, Resolver};
use kerr_render::scene::{Animation, Draft};

use crate::support::*;

#[test]
fn a_scene_is_the_same_however_it_is_saved_or_spelled() {
    let folder = ScratchFolder::new();
    let clean = "[black_hole]\nspin = 0.5\n[camera]\nr = 10.0\nmotion = \"free-fall\"\n[render]\nwidth = 100\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        clean.replace("10.0", "10").replace("100", "1e2").into_bytes(),
        clean
            .replace("free-fall", "Free_Fall")
            .replace("black_hole", "Black-Hole")
            .replace("spin", "SPIN")
            .into_bytes(),
        [b"# caf\xe9\n\n", clean.as_bytes()].concat(),
        utf16,
    ] {
        assert_eq!(
            Draft::open(folder.write("Scène 1.TOML", bytes)).unwrap().check().unwrap(),
            Draft::parse(clean).unwrap().check().unwrap()
        );
    }
}

#[test]
fn a_path_is_relative_to_the_scene_and_may_have_spaces_and_accents() {
    let folder = ScratchFolder::new();
    folder.write("scenes/a.toml", "sky.texture = \"Voie lactée.PNG\"");
    folder.write_gray_png("scenes/Voie lactée.PNG", 2, 1, |_, _| 1);
    assert!(folder.run_ok("check scenes/a.toml").stderr.contains("ready"));
}

/// The file's reader panics when the HDF5 crate seeks in it, which stands for a panic of that crate's own.
#[test]
fn a_panic_while_a_dump_is_parsed_is_an_ordinary_error() {
    struct Panicking;

    impl Read for Panicking {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Ok(0)
        }
    }

    impl Seek for Panicking {
        fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
            panic!("index {} is out of range", 7)
        }
    }

    impl Resolver for Panicking {
        fn open(&self, path: &Path) -> io::Result<Box<dyn Contents + '_>> {
            Ok(self.keep(path)?)
        }

        fn keep(&self, _: &Path) -> io::Result<Box<dyn Contents + Send>> {
            Ok(Box::new(BufReader::new(Panicking)))
        }
    }

    let draft = Draft::parse("plasma = { model = 'snapshot', file = 'a.h5', mass_unit = 1e19 }");
    let error = Animation::from_files(&draft.unwrap(), &Panicking).err().unwrap().to_string();
    assert!(
        error.contains("a.h5") && error.contains("damaged (index 7 is out of range)"),
        "{error}"
    );
}
