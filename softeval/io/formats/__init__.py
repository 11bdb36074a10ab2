"""One module for each file format. Importing it registers the format with its signature.

``lines``, ``runs``, ``attributes`` and ``hdf5`` hold what several formats share or build on.
"""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
