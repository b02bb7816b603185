"""Print what eht-imaging finds in a Stokes cube: I, Q, U and V, then the electric vector's angle
east of north at the brightest pixel, and that pixel's own angle east of north."""

import sys

import ehtim
import numpy as np

image = ehtim.image.load_fits(sys.argv[1])
brightest = int(np.argmax(image.ivec))
row, column = divmod(brightest, image.xdim)
place = np.arctan2((image.xdim - 1) / 2 - column, (image.ydim - 1) / 2 - row)
totals = (plane.sum() for plane in (image.ivec, image.qvec, image.uvec, image.vvec))
print(*totals, np.degrees(image.evpavec[brightest]), np.degrees(place), image.rf)
