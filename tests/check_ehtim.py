"""Print what eht-imaging reads from a FITS Stokes cube, for `tests/suite/polarized.rs`.

The numbers are the total I, Q, U and V in janskys, the electric vector position angle at the
brightest pixel, that pixel's own position angle, and the frequency in hertz. Angles are in degrees
east of north.
"""

import sys

import ehtim
import numpy as np

image = ehtim.image.load_fits(sys.argv[1])
brightest = int(np.argmax(image.ivec))
row, column = divmod(brightest, image.xdim)
position_angle = np.arctan2((image.xdim - 1) / 2 - column, (image.ydim - 1) / 2 - row)
totals = (plane.sum() for plane in (image.ivec, image.qvec, image.uvec, image.vvec))
print(*totals, np.degrees(image.evpavec[brightest]), np.degrees(position_angle), image.rf)
