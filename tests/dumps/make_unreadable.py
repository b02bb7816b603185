"""Write the tiny dumps that are sound, but are stored in ways that kerr-render cannot read.

Run it in this folder. It needs an h5py that was built with HDF5 2.0 or later.
"""

import math

import h5py
import numpy as np

CELLS = np.ones((4, 4, 1, 8), np.float32)
HEADER = {"n1": 4, "n2": 4, "n3": 1, "gam": 13 / 9, "metric": np.bytes_("MKS")}
GEOMETRY = {"startx1": 0.0, "startx2": 0.0, "startx3": 0.0, "dx1": 1.0, "dx2": 0.25}
GEOMETRY |= {"dx3": math.tau, "mks/a": 0.5, "mks/hslope": 1.0}


def with_header(name: str, version: str) -> h5py.File:
    """A new dump that lacks only its cells, in the format of this version of HDF5."""
    file = h5py.File(name, "w", libver=(version, "latest"))
    file.update({f"header/{key}": value for key, value in HEADER.items()})
    file.update({f"header/geom/{key}": value for key, value in GEOMETRY.items()})
    return file


with with_header("szip.h5", "v108") as dump:
    dump.create_dataset("prims", data=CELLS, compression="szip")
with with_header("hdf5-2.0.h5", "latest") as dump:
    dump.create_dataset("prims", data=CELLS, compression="gzip")
with with_header("linked.h5", "v108") as dump:
    dump["prims"] = h5py.ExternalLink("mks.h5", "prims")
