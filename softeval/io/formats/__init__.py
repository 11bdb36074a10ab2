"""One module for each file format. Importing it registers the format with its signature.

``lines``, ``runs``, ``attributes`` and ``hdf5`` hold what several formats share or build on.
"""

from softeval.io.formats import (  # noqa: F401
    anndata,
    arff,
    baps,
    bigclam,
    clumpp,
    communities,
    delimited,
    excel,
    infomap,
    json,
    keel,
    lfr,
    mallet,
    matlab,
    numpy,
    oslom,
    parquet,
    r,
    structure,
    tess,
)
