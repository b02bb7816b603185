//! Reading star catalogs, in the forms that archives publish and spreadsheets save.
//!
//! Each file must render the same picture as a plain CSV of the same stars, or be refused with a message that names
//! the cause. Where magnitudes are converted between bands, the expected values are worked out from the catalog's own
//! published relations.

use std::io::Write;

use crate::compare::{Limit, Reference};
use crate::support::*;

#[test]
fn a_catalog_is_the_same_however_it_is_exported() {
    let folder = ScratchFolder::new();
    let picture = |text: &str| {
        let view = "sky.frame=equatorial render.tracer=flat camera.theta=90 render.width=48";
        render_light(&format!(
            "{RAW_LIGHT} {view} stars.catalog={}",
            folder.write("stars.csv", text)
        ))
    };
    let clean = picture("ra_deg,dec_deg,vmag,b_v\n10.5,-3.25,1.5,1.2\n350,4,2,0.65\n");
    assert!((2..20).contains(&luminance(&clean).iter().filter(|&&light| light > 3e-4).count()));
    for text in [
        "\u{feff}My stars;;;\r\n\r\nRA_DEG;Dec_Deg;Vmag;B-V\r\n10,5;-3,25;1,5;1,2\r\n;;;\r\n350;4;2;\r\n",
        "# exported\nname\tvmag\tra deg\tdec deg\tb_v\n\"A, b\"\t1.5\t10.5\t-3.25\t1.2\n# more\nB\t2\t350\t+4\tNaN",
        "name,ra,dec,Vmag (mag),B-V (mag)\n#N/A,10.5,-3.25,1.5,1.2\n#12,350,4,2,\n",
        "# %ECSV 1.0\nra_deg dec_deg vmag b_v\n10.5 -3.25 1.5 1.2\n350 4 2 \"\"\n",
        "RAJ2000;_RAJ2000;_DEJ2000;Vmag;B-V\n00 42 00;10.5;-3.25;1.5;1.2\n23 20 00;350;4;2;99.99\n",
        "_RAJ2000|_DEJ2000|Vmag|B-V\ndeg|deg|mag|mag\n---|---|---|---\n10.5| -3.25|1.5|1.2\n350|4|2| \n",
    ] {
        assert!(picture(text) == clean, "{text}");
    }
    for (text, word) in [
        ("ra_deg,dec_deg,vmag\n1,2,3\n\n1,95,3", "line 4: dec_deg"),
        ("ra_deg,dec_deg,vmag\n1,5,2,3", "decimal commas"),
        ("ra,dec\n1,2", "magnitude_column"),
        ("x,y\n1,2", "ra_deg"),
        ("ra,dec,vmag\n23.5,2,3", "hours"),
        ("RA (J2000),Dec (J2000),vmag\n23.5,2,3", "hours"),
        ("ra_h,ra_min,dec_deg,dec_min,vmag\n6,59,-16,54,1", "minutes"),
        ("RAh,RAm,RAs,DE-,DEd,DEm,DEs,Vmag\n6,45,9,-,16,42,58,1", "minutes"),
        ("ra_deg,dec_deg,vmag\n06:00:00,60:00:00,1", "ra_unit"),
        ("ra,dec,U,V,W\n90,10,3,-12,5", "velocity"),
        ("ra,dec,V\ndeg,deg,km/s\n90,10,-12", "km/s"),
        ("RA_ICRS,DE_ICRS,GMAG\n90,10,-3", "absolute"),
        ("ra_deg,dec_deg,vmag,name\n1,2,3,\"A\n4,5,6,B\n", "line 2: a quotation mark"),
        ("ra_deg,dec_deg,vmag\n1,2,3\n#DIV/0!,2,3", "line 3: ra_deg"),
    ] {
        folder.write("stars.csv", text);
        folder
            .assert_refuses("check gargantua --set stars.catalog=stars.csv", &["stars.csv", word]);
    }
}

#[test]
fn a_row_without_a_magnitude_is_skipped_with_a_warning_but_a_truncated_row_is_an_error() {
    let folder = ScratchFolder::new();
    let check = "check paper-13 --set stars.catalog=stars.csv";
    folder.write("stars.csv", "name,ra_deg,dec_deg,vmag\nA,1,2,3\nnova,-,-,mag\nB,4,5,NaN\n");
    assert!(
        folder
            .run_ok(check)
            .stderr
            .contains("stars.csv: rows with no place or vmag are left out: 2, from line 3")
    );
    folder.write("stars.csv", "name,ra_deg,dec_deg,vmag\nA,1,2,3\nB,4,5");
    folder.assert_refuses(check, &["line 3: vmag"]);
}

#[test]
fn a_catalog_of_ten_million_stars_gives_its_summed_light() {
    let folder = ScratchFolder::new();
    let count = 10_000_000;
    let mut text = b"ra_deg,dec_deg,vmag\n".to_vec();
    for index in 0..count {
        // A Fibonacci spiral, which covers the sphere evenly.
        let ra = (f64::from(index) * 137.507_764) % 360.0;
        let dec = (2.0 * (f64::from(index) + 0.5) / f64::from(count) - 1.0).asin().to_degrees();
        writeln!(text, "{}e-3,{}e-3,10", (ra * 1e3) as i32, (dec * 1e3) as i32).unwrap();
    }
    let view = "render.tracer=flat camera.yaw=90 render.width=32";
    let light = luminance(&render_light(&format!(
        "{RAW_LIGHT} {view} stars.catalog={}",
        folder.write("many.csv", text)
    )));
    // The mean radiance is the sum of the stars' fluxes, 2e-9 each at magnitude 10, over the sphere's solid angle.
    assert_within(
        "ten million stars",
        light.iter().sum::<f64>()
            / light.len() as f64
            / (1e7 * 2e-9 / (4.0 * std::f64::consts::PI))
            - 1.0,
        0.02,
    );
}

/// Renders a catalog as a small, unlensed map of the whole sky. Returns its R, G and B values.
fn sky_map(folder: &ScratchFolder, bytes: impl AsRef<[u8]>, settings: &str) -> Vec<f64> {
    let view = "sky.frame=equatorial render.tracer=flat camera.r=1e9 camera.theta=90 camera.projection=equirectangular render.width=180";
    let light = render_light(&format!(
        "{RAW_LIGHT} {view} stars.catalog={} {settings}",
        folder.write("stars", bytes)
    ));
    light
        .values()
        .iter()
        .flat_map(|pixel| [0, 1, 2].map(|channel| pixel.0[channel].into()))
        .collect()
}

/// Asserts that a catalog file renders like `stars`. Each is a right ascension and a declination in degrees, a V
/// magnitude, and a B−V color index. A star whose file gives no color gets the Sun's, 0.65.
#[track_caller]
fn assert_stars(bytes: impl AsRef<[u8]>, settings: &str, stars: &[[f64; 4]]) {
    let folder = ScratchFolder::new();
    let plain = |shift: f64| {
        let rows =
            stars.iter().map(|[ra, dec, v, color]| format!("{},{dec},{v},{color}\n", ra + shift));
        sky_map(&folder, format!("ra_deg,dec_deg,vmag,b_v\n{}", String::from_iter(rows)), "")
    };
    // The control's stars are off by the precession from B1950 to J2000, which is a third of a pixel.
    let (what, found) =
        (String::from_utf8_lossy(bytes.as_ref()), sky_map(&folder, &bytes, settings));
    Reference::new(plain(0.0), 3 * 180).assert_matches(&what, &found, Limit::Unseen, &plain(-0.7));
}

const TWO_STARS: [[f64; 4]; 2] = [[90.0, 10.0, 1.0, 0.0], [270.0, -0.5, 2.0, 1.2]];

#[test]
fn text_in_columns_is_read_with_its_header_in_a_comment_and_with_cells_missing() {
    for text in [
        "# ra_deg dec_deg vmag b_v\n90 10 1 0\n270 -0.5 2 1.2\n",
        "# The columns are ra dec vmag and b_v.\n#ra_deg\tdec_deg\tvmag\tb_v\n90\t10\t1\t0\n270\t-0.5\t2\t1.2\n",
        "# ra_deg, dec_deg, vmag, b_v\n90 10 1 0\n270 -0.5 2 1.2\n",
        "# columns: ra dec vmag b_v\n90,10,1,0\n270,-0.5,2,1.2\n",
        "# RA (deg)  Dec (deg)  Vmag  B-V\n90 10 1 0\n270 -0.5 2 1.2\n",
        "ra_deg,dec_deg,vmag,b_v\n90,10,1,0\n#Table 2: the red ones\n270,-0.5,2,1.2\n",
        "# id ra_deg dec_deg vmag b_v\n# from a script\n1 90 10 1 0\n2 270 -0.5 2 1.2\n",
        "#  ra_deg  dec_deg  vmag  b_v\n1  90  10  1  0\n2  270  -0.5  2  1.2\n",
        "ra_deg   dec_deg  note  vmag   b_v\n 90.000   10.000        1.00  0.00\n270.000   -0.500  red   2.00  1.20\n",
        "name ra_deg dec_deg vmag b_v\n\"alf One\" 90 10 1 0\nTwo 270 -0.5 2 1.2\n",
        "name    RAJ2000    DEJ2000   Vmag B-V\n------- ---------- --------- ---- ---\nalf One 06 00 00.0 +10 00 00  1.0 0.0\n        18 00 00.0 -00 30 00  2.0 1.2\n",
    ] {
        assert_stars(text, "", &TWO_STARS);
    }
    assert_stars("ra_deg dec_deg vmag b_v\n101 -16 1.5\n", "", &[[101.0, -16.0, 1.5, 0.65]]);
    let folder = ScratchFolder::new();
    folder.write("a.txt", "ra_deg dec_deg note vmag b_v\n90.000000 10.000000 1.00000 0.000\n");
    folder.assert_refuses(
        "check paper-13 --set stars.catalog=a.txt",
        &["line 2", "4 cells under a header of 5"],
    );
}

#[test]
fn rows_with_gaps_line_up_with_a_header_that_has_commas() {
    let rows = "  90      10       1     0\n  270     -0.5     2\n  180     40             1.2\n";
    let stars = [TWO_STARS[0], [270.0, -0.5, 2.0, 0.65]];
    assert_stars(format!("# ra_deg, dec_deg, vmag, b_v\n{rows}"), "", &stars);

    // Cells cannot be aligned with a header whose names contain spaces.
    let folder = ScratchFolder::new();
    folder.write(
        "a.txt",
        "# ra_deg, dec_deg, vmag, its name\n90 10 1 One\n  90      10                  Two\n",
    );
    folder.assert_refuses(
        "check paper-13 --set stars.catalog=a.txt",
        &["line 3", "3 cells under a header of 4"],
    );
}

#[test]
fn angles_may_be_sexagesimal_hours_or_radians() {
    for text in [
        "_RAJ2000|_DEJ2000|Vmag|B-V\n\"h:m:s\"|\"d:m:s\"|mag|mag\n---|---|---|---\n06 00 00.0|+10 00 00| 1.00|0\n18 00 00.0|-00 30 00| 2.00|1.2\n",
        "ra,dec,vmag,ci\n06:00:00,+10:00:00,1,0\n18:00:00,-00:30:00,2,1.2\n",
        "RA,Dec,Mag,Color Index\n6h00m00s,10d00m00s,1,0\n18h 00m,−0° 30′,2,1.2\n",
        "RA (hours),Dec (deg),V,bv_color\n6,10,1,0\n18,-0.5,2,1.2\n",
        "ra;dec;vmag;b-v\nh;deg;mag;mag\n6;10;1;0\n18;-0,5;2;1,2\n",
        "ra_deg,dec_deg,vmag,b_v\n90:00:00,10:00:00,1,0\n270:00:00,-0:30:00,2,1.2\n",
        "# %ECSV 1.0\n# - {name: ra, unit: hourangle}\n# - name: dec\n#   unit: rad\nra dec vmag b_v\n6 0.174533 1 0\n18 -0.008727 2 1.2\n",
        "coord1 (ICRS,J2000/2000)|Mag B|Mag V\n06 00 00 +10 00|1|1\n18 00 00 -00 30|3.2|2\n",
        "ra_rad,dec_rad,vmag,b_v\n1.570796,0.174533,1,0\n4.712389,-0.008727,2,1.2\n",
    ] {
        assert_stars(text, "", &TWO_STARS);
    }
}

/// The HYG database gives right ascension in hours, and its first row is the Sun.
#[test]
fn hyg_is_read_in_hours_and_without_its_sun() {
    assert_stars(
        "id,proper,ra,dec,mag,absmag,ci,rarad,decrad\n0,Sol,0,0,-26.7,4.85,0.656,0,0\n1,One,6,10,1,5,0,1.570796,0.174533\n2,,18,-0.5,2,-3,1.2,4.712389,-0.008727\n",
        "",
        &TWO_STARS,
    );
    assert_stars(
        "id,proper,ra,dec,mag,ci,rarad,decrad\n1,One,6,10,1,0,1.570796,0.174533\n2,Two,18,-0.5,2,1.2,4.712389,-0.008727\n",
        "",
        &TWO_STARS,
    );
    assert_stars(
        "StarID,ProperName,RA,Dec,Mag,AbsMag,ColorIndex\n1,One,6,10,1,5,0\n2,,18,-0.5,2,-3,1.2\n",
        "",
        &TWO_STARS,
    );
}

/// The expected values are the Gaia DR3 documentation's polynomials, at BP−RP = 0, 1.4 and the Sun's 0.82.
#[test]
fn gaias_g_and_bp_rp_become_v_and_b_v_from_the_archive_and_from_vizier() {
    let stars =
        [[9.0, 10.0, 1.0270, -0.0415], [20.0, -30.0, 2.3906, 1.1026], [15.0, 60.0, 1.6525, 0.65]];
    for text in [
        "source_id,ra,ra_error,dec,phot_g_mean_mag,bp_rp\n1,9,0.1,10,1,0\n2,20,0.1,-30,2,1.4\n3,15,0.1,60,1.5,null\n",
        "# %ECSV 1.0\n# - {name: ra, unit: deg}\nra dec phot_g_mean_mag phot_bp_mean_mag phot_rp_mean_mag\n9 10 1 1.1 1.1\n20 -30 2 2.7 1.3\n15 60 1.5 \"\" \"\"\n",
        "#Table\tI_355_gaiadr3:\nRA_ICRS\tDE_ICRS\te_Gmag\tGMAG\tGmag\tBP-RP\ndeg\tdeg\tmag\tmag\tmag\tmag\n--\t--\t--\t--\t--\t--\n9\t10\t0.1\t-4\t1\t0\n20\t-30\t0.1\t7\t2\t1.4\n15\t60\t0.1\t5\t1.5\t \n",
    ] {
        assert_stars(text, "", &stars);
    }
}

/// V = VT − 0.090 (BT−VT) and B−V = 0.850 (BT−VT), from the Hipparcos Catalogue's introduction.
#[test]
fn tycho_2_is_read_from_vizier_and_raw_and_falls_back_from_mean_to_observed_positions() {
    let stars = [[90.0, 10.0, 1.91, 0.85], [270.0, -30.0, 2.0, 0.0]];
    assert_stars(
        "TYC1;RAmdeg;DEmdeg;BTmag;VTmag;RA(ICRS);DE(ICRS)\n ;deg;deg;mag;mag;deg;deg\n1;90;10;3;2;90;10\n2; ; ;2;2;270;-30\n",
        "",
        &stars,
    );
    let row = |cells: &[(usize, &str)]| {
        headerless_row(32, "|", " ", &[&[(0, "0001 00008 1")], cells].concat())
    };
    let mean =
        row(&[(2, "90.0"), (3, "10.0"), (17, "3.0"), (19, "2.0"), (24, "90.0"), (25, "10.0")]);
    assert_stars(
        mean + &row(&[(17, "2.0"), (19, "2.0"), (24, "270.0"), (25, "-30.0")]),
        "",
        &stars,
    );
}

/// One row of a file that has no header: `width` cells, all `blank` but for those that are given by index.
fn headerless_row(width: usize, delimiter: &str, blank: &str, cells: &[(usize, &str)]) -> String {
    let mut row = vec![blank; width];
    cells.iter().for_each(|&(index, cell)| row[index] = cell);
    row.join(delimiter) + "\n"
}

/// The first star of Hipparcos has Hp = 9.2043 and B−V = 0.482, and its V was measured as 9.10.
#[test]
fn both_hipparcos_reductions_are_read_in_degrees_and_in_radians() {
    let star = [[90.0, 10.0, 9.10, 0.482]];
    for text in [
        "HIP,RAhms,DEdms,Vmag,RAICRS,DEICRS,B-V,Hpmag\n1,06 00 00.00,+10 00 00.0,9.10,,,0.482,9.2043\n".into(),
        "HIP;RArad;DErad;Hpmag;B-V\n;deg;deg;mag;mag\n1;90;10;9.2043;0.482\n".into(),
        "HIP,RArad,DErad,Hpmag,B-V\n1,90,10,9.2043,0.482\n".into(),
        "HIP,RArad,DErad,Hpmag,B-V\n1,1.570796,0.174533,9.2043,0.482\n".into(),
        headerless_row(78, "|", " ", &[(0, "H"), (3, "06 00 00.00"), (4, "+10 00 00.0"), (5, " 9.10"), (8, "090.0"), (9, "+10.0"), (37, "0.482")]),
        headerless_row(41, "  ", "0", &[(4, "1.570796"), (5, "0.174533"), (19, "9.2043"), (23, "0.482")]),
    ] {
        assert_stars(&text as &String, "", &star);
    }
}

#[test]
fn simbads_listings_and_its_tables_are_read() {
    for text in [
        "C.D.S.  -  SIMBAD4 rel 1.8\n\nVmag <= 2\n---------\n\nNumber of objects : 3\n\n\
         # |identifier|typ|  coord1 (ICRS,J2000/2000)  |Mag U |Mag B |Mag V |Mag g |spec. type|#bib|#not\n\
         --|----------|---|----------------------------|------|------|------|------|----------|----|----\n\
         1 |* alf One |SB*|06 00 00.000 +10 00 00.00   |     ~| 1.00 | 1.00 |     ~|A0V       |  12|   0\n\
         2 |* bet Two |*  |18 00 00.000 -00 30 00.00   | 4.00 | 3.20 | 2.00 | 2.60 |K2III     |   3|   0\n\
         3 |NAME Nova |No*|No Coord.                   |     ~|     ~|     ~|     ~|~         |   1|   0\n\
         ================================================================================\n",
        "#;identifier;coord1 (FK4,B1950/1950);coord2 (ICRS,J2000/2000);Mag B;Mag V\n1;One;1 1;090.0 +10.0;1;1\n2;Two;1 1;270.0 -00.5;3.2;2\n",
        "main_id,ra,dec,B,V\n\"* alf One\",90,10,1,1\n\"* bet Two\",270,-0.5,3.2,2\n",
        "MAIN_ID,RA,DEC,FLUX_B,FLUX_V\nOne,06 00 00.0,+10 00 00,1,1\nTwo,18 00 00.0,-00 30 00,3.2,2\n",
    ] {
        assert_stars(text, "", &TWO_STARS);
    }
}

#[test]
fn a_file_may_be_gzipped_or_hold_several_tables() {
    let stars = "_RAJ2000;_DEJ2000;Vmag;B-V\ndeg;deg;mag;mag\n--;--;--;--\n090.0;+10.0;1.00;0\n270.0;-00.5;2.00;1.2\n";
    let notes = "_RAJ2000;_DEJ2000;Note\ndeg;deg; \n--;--;--\n090.0;+10.0;7\n";
    assert_stars(format!("#Table\tfirst:\n{stars}\n#Table\tsecond:\n{notes}"), "", &TWO_STARS);
    assert_stars(format!("#Table\tfirst:\n{notes}\n#Table\tsecond:\n{stars}"), "", &TWO_STARS);
    assert_stars(
        "ra_deg,dec_deg,vmag,b_v\n90,10,1,0\nvmag,b_v,ra_deg,dec_deg\n2,1.2,270,-0.5\n",
        "",
        &TWO_STARS,
    );
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(stars.as_bytes()).unwrap();
    assert_stars(encoder.finish().unwrap(), "", &TWO_STARS);
}

#[test]
fn a_column_whose_name_only_looks_like_a_photometric_band_is_ignored() {
    let star = [[90.0, 10.0, 1.0, 0.65]];
    for (names, cells) in
        [("U,V,W", "10,-12,3"), ("vt,HP", "17,32349"), ("GL,B", "227,-8.9"), ("VMAG", "-3")]
    {
        assert_stars(format!("ra_deg,dec_deg,mag,{names}\n90,10,1,{cells}\n"), "", &star);
    }
    assert_stars("ra_deg,dec_deg,V,B,Gmag\n90,10,1,1.65,0.2\n", "", &star);
    assert_stars(
        "RAJ2000,DEJ2000,vmag,bv\n1.570796,0.174533,1,9.99\n",
        "stars.ra_unit=radians",
        &star,
    );
    let text = "ra_deg,dec_deg,Bmag,Vmag,tint\n90,10,1,3,0.65\n";
    assert_stars(text, "stars.magnitude_column=Bmag", &star);
    assert_stars(text, "stars.color_column=tint", &[[90.0, 10.0, 3.0, 0.65]]);
    assert_stars("RArad,DErad,Vmag\n5,-1,1\n", "stars.ra_unit=degrees", &[[5.0, -1.0, 1.0, 0.65]]);
}

#[test]
fn an_ambiguous_column_is_refused_until_the_scene_names_it() {
    assert_stars(
        "_RAJ2000;_DEJ2000;VMag;Vmag;B-V\ndeg;deg;mag;mag;mag\n10;10;-5;6;0.1\n",
        "",
        &[[10.0, 10.0, 6.0, 0.1]],
    );
    let folder = ScratchFolder::new();
    for (text, words, settings) in [
        (
            "ra_deg,dec_deg,VMag\n15,10,1",
            ["absolute", "magnitude_column"],
            "stars.magnitude_column=VMag",
        ),
        (
            "ra_deg,dec_deg,gmag,rmag\n15,10,3,1",
            ["g band", "magnitude_column"],
            "stars.magnitude_column=rmag",
        ),
        (
            "ra_deg,dec_deg,mag,magnitude\n15,10,3,1",
            ["both mag and magnitude", "magnitude_column"],
            "stars.magnitude_column=magnitude",
        ),
        ("ra,dec,vmag\n1,10,1", ["hours or in degrees", "ra_unit"], "stars.ra_unit=hours"),
        (
            "lon,lat,m,tint\n15,10,1,0.65",
            ["galactic or ecliptic", "stars.coordinates"],
            "stars.ra_column=lon stars.dec_column=lat stars.ra_unit=degrees stars.magnitude_column=m stars.color_column=tint",
        ),
    ] {
        folder.write("a.csv", text);
        folder.assert_refuses("check paper-13 --set stars.catalog=a.csv", &words);
        assert_stars(text, settings, &[[15.0, 10.0, 1.0, 0.65]]);
    }
}

/// The J2000 positions of (l, b) = (0°, 0°) and (90°, 30°), by Astropy.
#[test]
fn galactic_coordinates_are_converted() {
    let stars = [[266.405, -28.936, 1.0, 0.0], [269.299, 61.033, 2.0, 1.2]];
    for (text, settings) in [
        ("source_id,l,b,vmag,b_v\n1,0.0,0.0,1,0\n2,90.0,30.0,2,1.2\n", ""),
        ("l,b,vmag,b_v\n0,0,1,0\n90,30,2,1.2\n", "stars.ra_column=l stars.dec_column=b"),
        ("GLON;GLAT;Vmag;B-V\ndeg;deg;mag;mag\n0;0;1;0\n-270;30;2;1,2\n", ""),
        ("# L l b B V\n5 0 0 1 1\n7 90 30 3.2 2\n", ""),
        (
            "Galactic longitude (deg),Galactic latitude (deg),V,B-V\n0:00:00,0:00:00,1,0\n90:00:00,30:00:00,2,1.2\n",
            "",
        ),
        ("l_rad,b_rad,vmag,b_v\n0,0,1,0\n1.570796,0.523599,2,1.2\n", ""),
        ("coord1 (Gal,J2000/2000)|Mag B|Mag V\n000.0 +00.0|1|1\n090.0 +30.0|3.2|2\n", ""),
        ("RAh,RAm,DEd,DEm,GLON,GLAT,Vmag,B-V\n17,46,-28,56,0,0,1,0\n17,57,61,1,90,30,2,1.2\n", ""),
        ("# Galactic coordinates\nlon,lat,vmag,b_v\n0,0,1,0\n90,30,2,1.2\n", ""),
        ("lon,lat,vmag,b_v\n0,0,1,0\n90,30,2,1.2\n", "stars.coordinates=galactic"),
        (
            "x,y,vmag,b_v\n0,0,1,0\n90,30,2,1.2\n",
            "stars.ra_column=x stars.dec_column=y stars.coordinates=galactic",
        ),
    ] {
        assert_stars(text, settings, &stars);
    }
}

/// Each file has the positions of [`TWO_STARS`], as Astropy converts them.
#[test]
fn ecliptic_coordinates_and_other_equinoxes_are_converted() {
    let [b1950, b1875, ecliptic, supergalactic] = [
        ["89.3103,9.9983", "269.3568,-0.4984"],
        ["88.2766,9.9895", "268.3931,-0.4902"],
        ["90.0000,-13.4393", "270.0000,22.9393"],
        ["357.6645,-60.9062", "165.2296,68.8513"],
    ]
    .map(|[first, second]| format!("{first},1,0\n{second},2,1.2\n"));
    for (header, rows, settings) in [
        ("RAB1950,DEB1950", &b1950, ""),
        ("RA (1950.0),Dec", &b1950, ""),
        ("RA1950,DE1950", &b1950, "stars.ra_column=RA1950 stars.dec_column=DE1950"),
        ("# Positions are B1950\nra,dec", &b1950, ""),
        ("Equinox 1875.0, epoch J2000\nra_deg,dec_deg", &b1875, ""),
        ("ra,dec", &b1950, "stars.coordinates=B1950"),
        ("ecl_lon,ecl_lat", &ecliptic, ""),
        ("ELON,ELAT", &ecliptic, ""),
        ("lon,lat", &ecliptic, "stars.coordinates=ecliptic"),
        ("SGL,SGB", &supergalactic, ""),
    ] {
        assert_stars(format!("{header},vmag,b_v\n{rows}"), settings, &TWO_STARS);
    }
    let first_of_1950 = b1950.lines().next().unwrap();
    for text in [
        format!("ra,dec,vmag,b_v,equinox\n{first_of_1950},1950\n270,-0.5,2,1.2,J2000\n"),
        format!("ra,dec,vmag,b_v,epoch\n{first_of_1950},B1950\n270,-0.5,2,1.2,1991.25\n"),
        "# The field of PSR B1950+08\nra,dec,vmag,b_v\n90,10,1,0\n270,-0.5,2,1.2\n".into(),
        "# ra and dec are B1950\nra_deg,dec_deg,RAJ2000,DEJ2000,l,b,vmag,b_v\n1,1,90,10,1,1,1,0\n1,1,270,-0.5,1,1,2,1.2\n".into(),
    ] {
        assert_stars(text, "", &TWO_STARS);
    }
}

#[test]
fn a_catalog_that_cannot_be_read_is_refused_for_its_true_cause() {
    let folder = ScratchFolder::new();
    for (text, setting, words) in [
        ("lon,lat,vmag\n90,10,1", "", ["galactic or ecliptic", "stars.coordinates"]),
        ("l,b,vmag\n3.1,0.2,1", "", ["radians or in degrees", "ra_unit"]),
        ("l,b,vmag\n90,95,1", "", ["line 2: b", "a latitude"]),
        ("# From B1950 to J2000\nra,dec,vmag\n90,10,1", "", ["1950 or 2000", "stars.coordinates"]),
        ("ra,dec,vmag,epoch\n90,10,1,1950", "", ["line 2: epoch", "equinox"]),
        (
            "ra,dec,vmag\n90,10,1",
            "--set stars.coordinates=galactic",
            ["ra and dec", "another system"],
        ),
        (
            "ra,dec,vmag\n90,10,1",
            "--set stars.ra_column=alpha",
            ["no column \"alpha\"", "ra_column"],
        ),
        ("ra,dec,vmag\ndeg,arcmin,mag\n90,10,1", "", ["dec is in arcmin", "degrees"]),
        ("# %ECSV 1.0\n# - {name: V, unit: mJy}\nra dec V\n90 10 1", "", ["mJy", "no magnitude"]),
        (
            "|  ra  |  dec | vmag |\n|double|double|double|\n  90.0   10.0   1.0\n",
            "",
            ["IPAC", "CSV"],
        ),
        ("[{\"x\": 90}]", "", ["JSON", "CSV"]),
        ("PAR1\x15\x04", "", ["Parquet", "CSV"]),
        ("<!DOCTYPE html>\n<title>404</title>", "", ["web page", "CSV"]),
    ] {
        folder.write("stars", text);
        folder
            .assert_refuses(&format!("check paper-13 --set stars.catalog=stars {setting}"), &words);
    }
}
