"""Scenes and pictures. "Ours" is the package's result, and "theirs" the command's or a peer's."""

import copy
import dataclasses
import json
import os
import pickle
from pathlib import Path

import h5py
import numpy as np
import OpenEXR
import pytest
from astropy import units
from astropy.coordinates import FK4, FK5, SkyCoord
from astropy.io import fits
from astropy.table import QTable, Table
from astropy.time import Time
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal
from PIL import Image, ImageCms
from pytest import approx

import kerr_render as kr

SMALL = (96, 54)
# A limit on a difference of pictures, as in tests/suite/compare.rs: one 8-bit code near white.
ONE_CODE = 8e-3


def local_difference(picture, reference):
    """The RMS error in the worst window of 8 × 8 pixels, relative to the light in that window.

    Light under a twentieth of the picture's mean counts as black. Rows and columns are the first
    two axes, and each channel has windows of its own.
    """

    def rms(values):
        windows = sliding_window_view(np.float64(values) ** 2, (8, 8), axis=(0, 1))
        return np.sqrt(windows.mean(axis=(-2, -1)))

    return (rms(picture - reference) / (rms(reference) + 0.05 * np.abs(reference).mean())).max()


def assert_matches(picture, reference, limit, control):
    """The picture is within the limit, and the control, whose feature is broken, is far from it."""
    assert local_difference(picture, reference) <= limit
    assert local_difference(control, reference) > 2 * limit


def channels_of(path):
    return {name: channel.pixels for name, channel in OpenEXR.File(path, True).channels().items()}


@pytest.mark.parametrize("name, frame", [("gargantua", None), ("fly-by", 60), ("planet", None)])
def test_a_picture_has_the_programs_values_and_bytes(program, name, frame):
    options = f"{name} --size 96x54 --set camera.roll=5" + (f" --frames {frame}" if frame else "")
    picture = kr.Scene(name).copy({"camera.roll": 5}).render(SMALL, frame=frame)
    for extension in "png", "jpg", "ppm":
        program(f"{options} -o theirs.{extension}")
        picture.save(f"ours.{extension}")
        assert Path(f"ours.{extension}").read_bytes() == Path(f"theirs.{extension}").read_bytes()
    assert_array_equal(picture.srgb, Image.open("theirs.png"))
    assert picture._repr_png_().startswith(b"\x89PNG")


def test_light_and_layers_are_those_of_an_exr(program):
    program("gargantua --size 96x54 --region 10,5,60x40 --layers -o theirs.exr")
    picture = kr.Scene("gargantua").render(SMALL, layers=True, region=(10, 5, 60, 40))
    theirs = channels_of("theirs.exr")
    assert picture.light.dtype == np.float32 and picture.light.shape == (40, 60, 3)
    ours = picture.layers | dict(zip("RGB", picture.light.transpose(2, 0, 1)))
    assert ours.keys() == theirs.keys()
    for name in ours:
        assert_array_equal(ours[name], theirs[name])
    assert set(kr.Scene("gargantua").render(SMALL, layers=["motion"]).layers) == {
        "motion.U",
        "motion.V",
    }


def test_frames_and_films_are_the_programs(program):
    program("orbit --size 96x54 --frames 3-5 -o theirs/#.png")
    program("orbit --size 96x54 --frames 3-5 -o theirs.gif")
    program("camera orbit --size 96x54 -o theirs.glb")
    scene = kr.Scene("orbit")
    for picture in scene.frames(SMALL, frames=range(3, 6)):
        assert_array_equal(picture.srgb, Image.open(f"theirs/{picture.frame}.png"))
    scene.save("ours.glb", SMALL)
    for name in "#.png", "ours.gif":
        scene.save(name, SMALL, frames=[3, 4, 5])
    for ours, theirs in (
        ("4.png", "theirs/4.png"),
        ("ours.gif", "theirs.gif"),
        ("ours.glb", "theirs.glb"),
    ):
        assert Path(ours).read_bytes() == Path(theirs).read_bytes()
    with pytest.raises(kr.SceneError, match="no frame 9999"):
        scene.frames(frames=[1, 9999])


def test_a_video_is_written():
    kr.Scene("orbit").save("loop.mp4", SMALL, frames=[1, 2])
    assert Path("loop.mp4").read_bytes()[4:8] == b"ftyp"


def test_stokes_images_are_those_of_a_fits_file_and_subrings_add_up(program):
    program("m87 --size 48x48 --set render.samples=1 -o theirs.fits")
    image = kr.Scene("m87").copy({"render.samples": 1}).render((48, 48))
    data, header = fits.getdata("theirs.fits", header=True)
    assert_array_equal(image.stokes, data[:, 0, ::-1])
    assert image.extent == approx(np.array([24, -24, -24, 24]) * header["CDELT2"] * 3600e6)
    rings = [image.subring(n).stokes.T for n in range(8)]
    assert_matches(sum(rings), image.stokes.T, ONE_CODE, control=sum(rings) - rings[1])
    image.save("ours.svg")
    assert "<svg" in Path("ours.svg").read_text()


@pytest.mark.filterwarnings("ignore")
def test_visibilities_are_eht_imagings():
    import ehtim

    image = kr.Scene("m87").render((48, 40), region=(4, 10, 30, 26))
    theirs = image.to_ehtim()
    theirs.pulse = ehtim.observing.pulses.deltaPulse2D
    uv = np.random.default_rng(2).uniform(-8e9, 8e9, (20, 2))
    expected = theirs.sample_uv(uv, ttype="direct", verbose=False)
    for name, values in zip("IQUV", expected):
        assert image.visibilities(*uv.T, name) == approx(values, abs=1e-7)
    assert image.visibilities(0, 0) == approx(theirs.total_flux())


def test_curves_spectra_and_lines_are_the_programs(program):
    def table(arguments):
        return np.loadtxt(program(arguments).splitlines()[1:], delimiter=",").T

    scene = kr.Scene("sgr-a")
    rows = table("spectrum sgr-a --from 1e11 --to 4e11 --points 3")
    assert scene.spectrum(rows[0]).stokes == approx(rows[[1, 4, 5, 6]], rel=1e-5)
    rows = table("curve sgr-a --set plasma.model=hot-spot --set animation.duration=0.125")
    curve = kr.Scene("sgr-a").copy({"plasma.model": "hot-spot", "animation.duration": 0.125})
    curve = curve.light_curve()
    assert np.array([curve.time, curve.stokes[0]]) == approx(rows[:2], rel=1e-5)
    assert np.array(kr.Scene("retrograde").line()) == approx(table("line retrograde"), rel=1e-5)


def test_a_key_that_has_no_effect_is_a_warning():
    with pytest.warns(kr.SceneWarning, match="`camera.field` has no effect"):
        kr.Scene("retrograde").copy({"camera.field": 9}).render((16, 9))


def test_keys_are_read_set_and_removed_and_the_text_keeps_its_comments():
    Path("a.toml").write_bytes(b"\xef\xbb\xbf# Mine\r\n[camera]\r\nr = 30  # near\r\n")
    scene = kr.Scene(Path("a.toml"))
    assert (scene["Camera.R"], scene["camera.theta"], scene["camera.fov"], scene["disk"]) == (
        30,
        82,
        45,
        None,
    )
    scene["camera.r"] = np.float32(12.5)
    scene.update(
        {"disk": {}, "object": [{"kind": "star", "name": "Sun"}], "object.sun.r": np.int8(9)}
    )
    scene["keyframe"] = [{"time": 2, "camera.r": 20, "camera.theta": 60}]
    scene.save("b.toml")
    again = kr.Scene("b.toml")
    assert (
        Path("b.toml").read_bytes().startswith(Path("a.toml").read_bytes().replace(b"30", b"12.5"))
    )
    assert (again["disk"], again["object.1.r"], again.frame_count) == ({}, 9, 48)
    assert kr.Scene(dict(again)) == again == scene and "camera.r" in again and "jet" not in again
    with pytest.raises(TypeError):
        again["camera"]["r"] = 5
    del again["camera.r"], again["disk"]
    assert (again["camera.r"], again["disk"], scene["camera.r"]) == (60, None, 12.5)


@pytest.mark.parametrize(
    "key, value, message",
    [
        ("camera.thetha", 1, "did you mean `theta`"),
        ("camera.r", float("nan"), "`camera.r` must be a number"),
        ("camera.r", [1, 2], "`camera.r` must be a number"),
        ("camera.r", 1j, "`camera.r` cannot be a complex"),
        ("camera.r", 10**30, "`camera.r` must be a number"),
        ("sky.texture", np.zeros(5), r"`sky.texture` has the shape \(5,\)"),
        ("sky.texture", np.zeros((2, 0, 3)), "`sky.texture` has the shape"),
        ("sky.texture", np.array([[0, np.nan]]), r"`sky.texture\[0, 1\]` is nan"),
        ("sky.texture", [[0, 300]], "from 0 to 255"),
        ("stars.catalog", np.zeros((3, 2)), "`stars.catalog` has the shape"),
        ("stars.catalog", {"ra": [1, np.nan], "dec": [1, 2]}, r"ra\[1\]` is nan"),
        ("stars.catalog", {"ra": [1], "dec": [1, 2]}, "one length"),
        ("plasma.file", np.zeros((4, 4, 4, 8)), "Grid"),
        ("plasma.file", kr.Grid(np.zeros((4, 4, 8)), 0.5, 1, 50), "`primitives` has the shape"),
        ("plasma.file", kr.Grid(np.ones((8, 4, 4, 8)), 0.5, 1, 50), "first or last"),
        ("plasma.file", kr.Grid(-np.ones((4, 4, 4, 8)), 0.5, 1, 50), "negative density"),
    ],
)
def test_a_wrong_value_is_named_and_changes_nothing(key, value, message):
    scene = kr.Scene("gargantua")
    with pytest.raises(kr.SceneError, match=message):
        scene.update({"camera.fov": 10, key: value})
    assert scene.to_toml() == kr.Scene("gargantua").to_toml()


def test_an_impossible_scene_or_request_is_refused_before_any_file():
    scene = kr.Scene({"camera.r": 1})
    with pytest.raises(ValueError, match="horizon") as caught:
        scene.save("a.png")
    assert caught.value.key == "camera.r"
    scene = kr.Scene({"render.width": 16})
    for call, message in [
        (lambda: scene["camera.rr"], "unknown key"),
        (lambda: kr.Scene("gargantuan"), "did you mean"),
        (lambda: scene.render(size=100), "`size`"),
        (lambda: scene.render(size=(0, 5)), "`render.width`"),
        (lambda: scene.render(region=(10, 0, 10, 5)), "`region`"),
        (lambda: scene.render(region=(0, 0, 0, 0)), "`region`"),
        (lambda: scene.render(layers="disc"), "the layers are"),
        (lambda: scene.render(device="tpu"), "`device`"),
        (lambda: scene.render().stokes, "janskys"),
        (lambda: scene.render().save("a.mp4"), "must end in"),
        (lambda: scene.render().save("a.fits"), "janskys"),
        (lambda: scene.save("nowhere/a.png"), "no folder"),
        (lambda: scene.copy({"sky.texture": "missing.png"}).render(), "missing.png"),
    ]:
        with pytest.raises(kr.SceneError, match=message):
            call()
    assert os.listdir() == []


def light_with(values):
    """The linear light of a small picture with these keys set, at a fixed exposure."""
    return kr.Scene({"film.exposure": 0, "disk": {}} | values).render(SMALL).light


def test_a_texture_that_is_an_array_is_the_same_as_its_file():
    codes = np.random.default_rng(3).integers(0, 256, (16, 32, 4), np.uint8)
    for key, texels in (
        ("sky.texture", codes[..., :3]),
        ("sky.texture", codes[..., 0]),
        ("disk.texture", codes),
    ):
        Image.fromarray(texels).save("a.png")
        expected = light_with({key: "a.png"})
        assert expected.std() > 0
        assert_array_equal(light_with({key: texels}), expected)
        assert_array_equal(light_with({key: np.asfortranarray(texels, ">i8")}), expected)
        linear = np.where(
            texels <= 10, texels / 255 / 12.92, ((texels / 255 + 0.055) / 1.055) ** 2.4
        )
        if key == "disk.texture":
            linear[..., 3] = texels[..., 3] / 255
        for same in linear, texels.astype(np.uint16) * 257:
            undecoded = light_with({key: texels / 255})
            assert_matches(light_with({key: same}), expected, ONE_CODE, control=undecoded)


def sky_of(values):
    """An unlensed map of the whole sky, with these keys set."""
    view = {
        "camera": {"projection": "equirectangular", "r": 1e9, "theta": 90},
        "film": {"exposure": 0, "glare": 0},
        "render": {"tracer": "flat", "shifts": "none"},
    }
    return kr.Scene(view).copy(values).render((96, 48)).light


@pytest.mark.parametrize("mode", Image.MODES)
def test_a_pillow_image_gives_its_colors_in_every_mode(mode):
    """The sRGB codes (200, 120, 60) are the linear (0.578, 0.188, 0.045), and 188 is 0.503."""
    orange, linear = Image.new("RGB", (16, 8), (200, 120, 60)), [0.578, 0.188, 0.045]
    if mode.startswith("I"):
        image, linear = Image.new("I", (16, 8), 188 * 257), 0.503
        if mode != "I":
            order = {"I;16B": ">u2", "I;16N": "=u2"}.get(mode, "<u2")
            image = Image.frombytes(mode, (16, 8), np.asarray(image, order).tobytes())
    elif mode in ("1", "F"):
        image, linear = Image.new(mode, (16, 8), 1), 1
    elif mode in ("L", "LA", "La"):
        image, linear = Image.new(mode, (16, 8), 188 if mode == "L" else (188, 255)), 0.503
    else:
        route = {"P": orange.quantize(4), "PA": orange.quantize(4), "RGBa": orange.convert("RGBA")}
        image = route.get(mode, orange).convert(mode)
    # Lab, HSV and YCbCr round the color by a code or two.
    assert sky_of({"sky.texture": image})[5, 5] == approx(np.ones(3) * linear, rel=0.05)


def test_a_pillow_image_is_the_same_as_the_file_that_it_was_opened_from():
    codes = np.random.default_rng(5).integers(0, 256, (8, 16, 3), np.uint8)
    image, turned = Image.fromarray(codes), Image.Exif()
    turned[274] = 3
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # This swaps the tags of the profile's red and green primaries.
    profile = profile.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    plain = sky_of({"sky.texture": codes})
    for name, source, options in [
        ("turned.png", image, {"exif": turned}),
        ("turned.tif", image, {"exif": turned}),
        ("profile.png", image, {"icc_profile": profile}),
        ("keyed.png", image.quantize(4), {"transparency": 1}),
        ("keyed.gif", image.quantize(4), {"transparency": 1}),
        ("deep.pgm", Image.fromarray(codes[..., 0].astype(np.int32) * 257), {}),
    ]:
        source.save(name, **options)
        opened = sky_of({"sky.texture": Image.open(name)})
        assert_matches(opened, sky_of({"sky.texture": name}), ONE_CODE, control=plain)


def test_positions_in_any_frame_are_where_astropy_puts_them():
    ra, dec, vmag = np.random.default_rng(6).uniform([0, -80, 0], [360, 80, 2], (30, 3)).T
    stars = SkyCoord(ra, dec, unit="deg")

    def sky_with(catalog):
        return sky_of({"sky.texture": "none", "stars.catalog": catalog})

    expected = sky_with({"ra_deg": ra, "dec_deg": dec, "vmag": vmag})
    frames = "icrs", "galactic", "supergalactic", "barycentricmeanecliptic"
    for frame in *frames, "fk4", FK4(equinox="B1875"), FK5(equinox="J1975"):
        there = stars.transform_to(frame)
        # The control takes the angles for J2000, and also moves them by 50 years of precession.
        angles = there.spherical
        control = sky_with({"ra_deg": angles.lon.deg - 0.7, "dec_deg": angles.lat, "vmag": vmag})
        table = QTable({"coord": there, "vmag": vmag * units.mag})
        table.write("stars.ecsv", overwrite=True)
        table["spectrum"], table["seen"] = (
            np.ones((30, 4)),
            Time(np.full(30, 2020.0), format="jyear"),
        )
        for catalog in table, {"place": there.frame, "vmag": vmag}, "stars.ecsv":
            assert_matches(sky_with(catalog), expected, ONE_CODE, control)
    in_arcminutes = {"ra": stars.ra.to("arcmin"), "dec": stars.dec.to("arcmin"), "vmag": vmag}
    assert_matches(sky_with(in_arcminutes), expected, ONE_CODE, control)
    for catalog, message in (stars, "magnitudes"), ({"a": stars, "b": stars}, "only one"):
        with pytest.raises(kr.SceneError, match=message):
            sky_with(catalog)


def test_all_that_is_read_from_a_scene_can_be_pickled_and_set_in_another():
    scene = kr.Scene("planet").copy({"sky.texture": np.ones((2, 4)), "jet": {}})
    for key in "camera", "sky", "object", "jet", "sky.texture", "camera.r":
        value = scene[key]
        assert pickle.loads(pickle.dumps(value)) == copy.deepcopy(value) == value
        assert json.loads(json.dumps(value)) == value
    assert kr.Scene(pickle.loads(pickle.dumps(dict(scene)))) == scene
    assert sky_of({"sky": pickle.loads(pickle.dumps(scene["sky"])), "sky.brightness": 1})[
        5, 5
    ] == approx(1, rel=1e-3)


def test_a_catalog_that_is_an_array_or_a_table_is_the_same_as_its_file():
    rows = np.random.default_rng(4).uniform([0, -80, 0, 0], [360, 80, 5, 1], (2000, 4))
    table = Table(rows, names=["ra_deg", "dec_deg", "vmag", "b_v"])
    table["name"] = "star"
    table.write("stars.csv")
    expected = light_with({"stars.catalog": "stars.csv"})
    starless = light_with({"stars.catalog": "none"})
    in_radians = Table(table[table.colnames[:4]], units={"ra_deg": "deg", "dec_deg": "deg"})
    in_radians.rename_columns(["ra_deg", "dec_deg"], ["ra", "dec"])
    for name in "ra", "dec":
        in_radians[name] = in_radians[name].to("rad")
    assert_matches(light_with({"stars.catalog": in_radians}), expected, ONE_CODE, control=starless)
    in_memory_name = kr.Scene({"stars.catalog": rows})["stars.catalog"]
    for same in (
        in_memory_name,
        rows,
        rows.astype(object),
        table,
        table.as_array(),
        table.to_pandas(),
        dict(table.columns),
    ):
        assert_array_equal(light_with({"stars.catalog": same}), expected)


@pytest.mark.parametrize("metric", ["mks", "fmks"])
def test_a_grid_that_is_an_array_is_the_same_as_its_dump(project, program, metric):
    path = project / f"tests/dumps/{metric}.h5"
    with h5py.File(path) as dump:
        geometry = dump["header/geom"]
        metric_group = next(group for group in geometry.values() if isinstance(group, h5py.Group))
        start, span = geometry["startx1"][()], geometry["dx1"][()] * dump["header/n1"][()]
        fmks_parameters = [
            metric_group[name][()]
            for name in ("mks_smooth", "poly_xt", "poly_alpha")
            if metric == "fmks"
        ]
        grid = kr.Grid(
            dump["prims"][:],
            metric_group["a"][()],
            np.exp(start),
            np.exp(start + span),
            hslope=metric_group["hslope"][()],
            gamma=dump["header/gam"][()],
            fmks=tuple(fmks_parameters) or None,
        )
    scene = kr.Scene(
        {"camera.projection": "distant", "plasma.model": "snapshot", "plasma.mass_unit": 1e19}
    )
    expected = scene.copy({"plasma.file": path}).render((24, 24)).stokes
    scene["plasma.file"] = grid
    assert expected[0].sum() > 0
    upside_down = dataclasses.replace(grid, primitives=grid.primitives[:, ::-1])
    control = scene.copy({"plasma.file": upside_down}).render((24, 24)).stokes
    assert_matches(scene.render((24, 24)).stokes.T, expected.T, ONE_CODE, control=control.T)
    first = dataclasses.replace(grid, primitives=np.moveaxis(grid.primitives, -1, 0))
    assert scene.copy({"plasma.file": first}) == scene
    for missing in "hslope", "gamma":
        with pytest.raises(kr.SceneError, match=f"`{missing}`"):
            scene["plasma.file"] = dataclasses.replace(grid, **{missing: None})
    scene.save("mine.toml", (24, 24))
    program("mine.toml -o mine.fits")
    assert_array_equal(fits.getdata("mine.fits")[:, 0, ::-1], scene.render((24, 24)).stokes)


def test_a_sweep_reads_a_file_once_and_again_only_if_it_changes():
    def paint(color):
        Image.new("RGB", (8, 4), color).save("sky.ppm")

    paint("red")
    scene, before = kr.Scene({"sky.texture": "sky.ppm"}), os.stat("sky.ppm")
    assert scene.render(SMALL).light[0, 0].argmax() == 0
    # With the same size and time, the file passes for unchanged: red shows that it is not reread.
    paint("blue")
    os.utime("sky.ppm", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert scene.copy({"black_hole.spin": 0.5}).render(SMALL).light[0, 0].argmax() == 0
    os.utime("sky.ppm", ns=(0, before.st_mtime_ns + 10**9))
    assert scene.render(SMALL).light[0, 0].argmax() == 2


def test_a_pickled_picture_is_never_saved_as_another():
    Image.new("RGB", (8, 4), "red").save("sky.png")
    sent = pickle.dumps(kr.Scene({"sky.texture": "sky.png"}).render(SMALL))
    pickle.loads(sent).save("same.png")
    Image.new("RGB", (16, 8), "blue").save("sky.png")
    with pytest.raises(kr.SceneError, match="its files"):
        pickle.loads(sent).save("other.png")
