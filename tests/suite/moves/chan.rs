//! The columns, lenses and mistakes of `.chan` files.

use super::*;

#[test]
fn a_chan_file_is_read_by_nukes_conventions_however_it_was_saved() {
    // The columns are the frame, the translation, the rotations in degrees, and the vertical field of view. The camera
    // is turned left by 90° about y, and in the last frame also up by 45° about its own x.
    let clean = "1 20 0 0 0 90 0 90\n3 10 -5 20 45 90 0 90\n";
    let settings = "move.scale=2 move.sensor_width=24 move.sensor_height=24 render.width=100 render.height=100";
    let film = with_file("", settings, "a.chan", clean.as_bytes()).unwrap();
    assert_eq!(film.frames(), 3);
    assert_pose(&film, 0.0, [[40.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [-1.0, 1.0, 0.0]]);
    assert_pose(
        &film,
        2.0 / 24.0,
        [[20.0, -40.0, -10.0], [-1.0, 0.0, 1.0], [-1.0, 2f64.sqrt(), 1.0]],
    );
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for (more, saved) in [
        ("", "\u{feff}# from Nuke\r\nframe tx ty tz rx ry rz vfov\r\n\r\n1001\t20,0\t0\t0\t0\t90\t0\t90\t\r\n1003\t1e1\t-5\t20\t45\t90\t0\t90 # last\r\n".as_bytes()),
        ("", b"Shot 12\r0,20,0,0,0,90,0,90\r2, 10, -5, 20, 45, 90, 0, 90"),
        ("", &utf16),
        ("", "Take 3;;;\n;;;\n\"1\";20,0;0;0;0;90;0;90;;\n;;;\n3;10;−5;20;45;90;0;90;;".as_bytes()),
        ("", b"1,\"20,0\",0,0,0,90,0,90,\n3,10,-5,20,45,90,0,90,"),
        ("move.lens=focal-length", b"1 20 0 0 0 90 0 12\n3 10 -5 20 45 90 0 12"),
        ("move.up=z move.order=xyz camera.fov=90", b"1 20 0 0 90 0 90\n3 10 -20 -5 135 0 90"),
    ] {
        let other = with_file("", &format!("{settings} {more}"), "a.chan", saved).unwrap();
        assert_pose(&other, 1.0 / 24.0, pose(&film.scene_at(1.0 / 24.0).unwrap()).map(Into::into));
    }
}

#[test]
fn nukes_default_camera_keeps_its_field_of_view_both_ways() {
    // It is 50 mm on a film back of 24.576 × 18.672 mm, whatever the picture's shape.
    let [horizontal, vertical] =
        [24.576, 18.672].map(|side: f64| 2.0 * (side / 100.0).atan().to_degrees());
    for size in ["render.width=160 render.height=90", "render.width=90 render.height=160"] {
        let film = with_file("", size, "a.chan", b"1\t0\t0\t60\t0\t0\t0\t21.152953\n").unwrap();
        assert_within("Nuke's lens, in degrees", field_of_view(&film) - horizontal, 1e-5);
        let film = animation("", &format!("{size} camera.fov={horizontal}"));
        let text = String::from_utf8(film.camera_move(MoveFormat::Chan).unwrap()).unwrap();
        let eighth: f64 = text.split_whitespace().nth(7).unwrap().parse().unwrap();
        assert_within("the lens for Nuke, in degrees", eighth - vertical, 1e-9);
    }
}

/// A track along x with no frame numbers, as Houdini writes it: 50 mm on an aperture of 41.4214 mm.
fn houdini_rows(step: f64) -> String {
    (0..24).map(|index| format!("{} 5 60 0 0 0 50 41.4214\n", step * f64::from(index))).collect()
}

#[test]
fn a_file_with_no_frame_column_is_refused_until_its_columns_are_named() {
    for step in [0.5, 1.0, 0.0, -1.0] {
        for rows in [houdini_rows(step), houdini_rows(step).replace(" 50 41.4214", "")] {
            assert_refused("", "a.chan", rows, &["line 1", "`move.columns`"]);
        }
    }
    let without_aperture = |step: f64| houdini_rows(step).replace(" 41.4214", "");
    assert_refused("", "a.chan", without_aperture(0.5), &["line 2 starts with 0.5"]);
    assert_refused("", "a.chan", without_aperture(0.0), &["line 2", "`move.columns`"]);
    assert_refused("", "a.chan", "0 5 60 0 0 0 1 1 1\n1 5 60 0 0 0 1 1 1", &["has 9 numbers"]);

    let (named, rows) = ("move.columns=tx,ty,tz,rx,ry,rz,focal,aperture", houdini_rows(0.5));
    for (settings, header) in [
        (named, ""),
        ("", "# tx ty tz rx ry rz focal aperture\n"),
        ("", "# The columns are: TX TY TZ RX RY RZ FOCAL APERTURE\n# x, y and z are in meters\n"),
        ("", "cam1:tx cam1:ty cam1:tz cam1:rx cam1:ry cam1:rz cam1:focal cam1:aperture\n"),
        (
            "",
            "Translate X,Translate Y,Translate Z,Rotate X (deg),Rotate Y,Rotate Z,Focal Length,Aperture\n",
        ),
    ] {
        let film = with_file("", settings, "a.chan", format!("{header}{rows}").as_bytes()).unwrap();
        assert!(film.frames() == 24 && warnings(&film).is_empty(), "{header}");
        assert_pose(&film, 0.0, [[0.0, -60.0, 5.0], [0.0, 1.0, 0.0], [0.414214, 1.0, 0.0]]);
        assert_pose(
            &film,
            23.0 / 24.0,
            [[11.5, -60.0, 5.0], [0.0, 1.0, 0.0], [0.414214, 1.0, 0.0]],
        );
    }
    let settings = format!("{named} move.sensor_width=41.4214");
    let written =
        with_file("", &settings, "a.chan", rows.as_bytes()).unwrap().camera_move(MoveFormat::Chan);
    let written = String::from_utf8(written.unwrap()).unwrap();
    let numbers = |text: &str| {
        Vec::from_iter(text.split_whitespace().map(|cell| cell.parse::<f64>().unwrap()))
    };
    assert_eq!(numbers(&written), numbers(&rows));
}

#[test]
fn what_is_assumed_in_doubt_gets_a_warning() {
    for (settings, rows, words) in [
        ("move.sensor_height=24", "1 0 0 60 0 0 0 30", "36 mm wide"),
        ("", "0 5 60 0 0 0 50\n2 5 60 0 0 0 50\n4 5 60 0 0 0 50", "taken for the frame"),
        ("move.clip=pan", "1 0 0 60 0 0 0", "`move.clip` has no effect"),
    ] {
        let warning = warnings(&with_file("", settings, "a.chan", rows.as_bytes()).unwrap());
        assert!(warning.contains(words), "no {words:?} in\n{warning}");
    }
}

#[test]
fn a_header_gives_the_order_of_the_columns() {
    let text = "frame yaw pitch roll tx ty tz sx sy sz hfov\n1 90 0 0 20 0 0 1 1 1 90";
    let film = with_file("", "", "a.chan", text.as_bytes()).unwrap();
    assert_pose(&film, 0.0, [[20.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [-1.0, 1.0, 0.0]]);
    // Unknown names are Nuke's columns only where the known ones are in Nuke's places.
    assert!(with_file("", "", "a.chan", b"frame x y z a b c\n1 20 0 0 0 90 0").is_ok());
    for (header, words) in [
        ("frame a b c x y z", "line 1 names 4 known columns"),
        ("# tx ty tz rx ry rz", "the rows have 7 numbers"),
        ("frame,tx,ty,tz,rx (rad),ry (rad),rz (rad)", "radians"),
    ] {
        assert_refused("", "a.chan", format!("{header}\n1 20 0 0 0 90 0"), &[words]);
    }
    for (columns, words) in [
        ("tx,ty,tz,rx,ry,rz,focl", "unknown name \"focl\""),
        ("frame,tx,ty,tz,rx,ry,ry", "all of tx"),
        ("tx,ty,tz,rx,ry,rz", "`move.columns` names 6"),
    ] {
        assert_refused(&format!("move.columns={columns}"), "a.chan", "1 20 0 0 0 90 0", &[words]);
    }
}

#[test]
fn a_mistake_is_refused_with_its_line_even_in_the_first_row() {
    let second = "2 29.2 3 0 0 90 0 40";
    for (first, words) in [
        ("1 3O.0 3 0 0 90 0 40", "line 1 has \"3O.0\", which is not a number"),
        ("l 30.0 3 0 0 90 0 40", "line 1 has \"l\""),
        ("1 30.0 3 O", "line 1 has \"O\""),
        ("1,30.0,,0,0,90,0,40", "line 1 has an empty cell"),
        (
            "1 1,030 3 0 0 90 0 40",
            "line 2 has \"29.2\", and an earlier number has another decimal mark",
        ),
        ("1 30.0 3 0 0 90 0", "line 2 has 8 numbers"),
    ] {
        assert_refused("", "a.chan", format!("{first}\n{second}"), &[words]);
    }
}

#[test]
fn a_file_of_one_long_line_is_refused_without_being_split() {
    assert_refused("", "a.chan", "1 ".repeat(1 << 20), &["line 1 is over 10000 bytes"]);
}
