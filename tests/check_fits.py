"""Validate a FITS image with astropy, for `tests/suite/volumes.rs`. It takes the FITS and a PNG.

It prints the image's width in microarcseconds, its frequency in hertz, its total flux in janskys,
and its correlation with the PNG, whose rows run in the opposite order.
"""

import sys

import numpy as np
from astropy import units
from astropy.io import fits
from astropy.wcs import WCS
from PIL import Image

with fits.open(sys.argv[1]) as file, Image.open(sys.argv[2]) as png:
    file.verify("exception")
    header, data = file[0].header, file[0].data.astype(float)
    shown = np.asarray(png.convert("L"), dtype=float)

assert units.Unit(header["BUNIT"], format="fits") == units.Jy / units.pixel
world, (height, width) = WCS(header), data.shape
left, right = (world.pixel_to_world(x, (height - 1) / 2) for x in (-0.5, width - 0.5))
assert left.ra.wrap_at("180d") > 0 and abs(left.dec.uas) < 1e-3
correlation = np.corrcoef(data[::-1].ravel(), shown.ravel())[0, 1]
print(left.separation(right).uas, world.wcs.restfrq, data.sum(), correlation)
