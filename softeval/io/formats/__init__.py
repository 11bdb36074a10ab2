"""One module for each file format. Importing it registers the format with its signature."""

from softeval.io.formats import communities, delimited, excel, json, matlab, numpy, r  # noqa: F401
