"""Encodes an array or a Pillow image as a texture's file."""

import io
import sys
from typing import Any

import numpy as np

from . import _native
from ._checks import SceneError, finite_array

# For each number of channels: their names in an EXR, and the TUPLTYPE of a Netpbm PAM file.
CHANNELS = {
    1: ("Y", "GRAYSCALE"),
    2: ("YA", "GRAYSCALE_ALPHA"),
    3: ("RGB", "RGB"),
    4: ("RGBA", "RGB_ALPHA"),
}
# The TIFF tags for the orientation, which has the same number in EXIF, and for XMP.
ORIENTATION, XMP = 274, 700


def texture_file(key: str, value: Any) -> tuple[str, bytes]:
    """A texture's extension and bytes: an EXR for floats (linear), or a PAM for integers (sRGB).

    A Pillow image of 8-bit codes becomes a TIFF.
    """
    if is_pillow_image(value):
        if not value.mode.startswith(("I", "F")):
            return "tif", tiff_file(key, value)
        # Pillow opens some 16-bit files in its mode of 32-bit integers.
        if value.mode == "I" and (value.format or value.getextrema()[1] > 255):
            value = finite_array(key, value, 0, 65535).astype(np.uint16)
    array = finite_array(key, value)
    texels = array[..., None] if array.ndim == 2 else array
    if texels.ndim != 3 or texels.shape[2] not in CHANNELS or not texels.size:
        shapes = "(height, width), or (height, width, channels) with 1 to 4 channels"
        raise SceneError(f"`{key}` has the shape {array.shape}, and must be {shapes}", key)
    height, width, depth = texels.shape
    channel_names, tuple_type = CHANNELS[depth]
    if texels.dtype.kind in "fb":
        planes = texels.transpose(2, 0, 1).astype(np.float32, "C")
        if channel_names.endswith("A"):
            # The array's alpha is straight, and an EXR's is premultiplied.
            planes[:-1] *= planes[-1].clip(0, 1)
        return "exr", _native.encode_texture(channel_names, planes)
    max_value, dtype = (
        (65535, ">u2") if texels.dtype.newbyteorder("=") == np.uint16 else (255, "u1")
    )
    header = f"P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {depth}\nMAXVAL {max_value}\nTUPLTYPE {tuple_type}\nENDHDR\n"
    return "pam", header.encode() + finite_array(key, texels, 0, max_value).astype(dtype).tobytes()


def is_pillow_image(value: object) -> bool:
    """Whether a value is a Pillow image. That does not import Pillow, which need not be installed."""
    return isinstance(value, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def tiff_file(key: str, image: Any) -> bytes:
    """A Pillow image in any 8-bit mode as a TIFF, with its color profile, orientation and XMP."""
    file = io.BytesIO()
    try:
        image.load()
        xmp, profile = image.info.get("xmp"), image.info.get("icc_profile")
        tags = {ORIENTATION: image.getexif().get(ORIENTATION), XMP: xmp}
        in_plain_mode(image).save(
            file,
            "TIFF",
            compression="raw",
            # The conversion from Lab has already given sRGB.
            icc_profile=None if image.mode == "LAB" else profile,
            tiffinfo={tag: value for tag, value in tags.items() if value},
        )
    except (OSError, ValueError, SystemError) as error:
        raise SceneError(f"`{key}` is an image that Pillow cannot read ({error})", key) from None
    return file.getvalue()


def in_plain_mode(image: Any) -> Any:
    """A copy of a Pillow image as gray, RGB or CMYK, with straight alpha if it has any."""
    if image.mode == "CMYK":
        return image.copy()
    colors = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    may_have_alpha = image.mode in ("P", "PA", "LA", "La", "RGBA", "RGBa")
    if not (may_have_alpha or "transparency" in image.info):
        return image.convert(colors)
    with_alpha = image.convert(f"{colors}A")
    is_opaque = with_alpha.getchannel("A").getextrema() == (255, 255)
    return with_alpha.convert(colors) if is_opaque else with_alpha
