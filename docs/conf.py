"""How Sphinx builds the manual."""

from docutils import nodes
from sphinx.addnodes import pending_xref

import softeval
import softeval.cluster

project = "softeval"
release = softeval.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
default_role = "py:obj"
# A measure takes any partition, though its annotations are those of the function behind the door.
autodoc_typehints = "none"
numpydoc_show_class_members = False

# Other functions need the prefix "se.", since `select` and `align` are also keys of a study file.
LINKED = (
    {f"se.{name}": f"softeval.{name}" for name in softeval.__all__}
    | {name: f"softeval.{name}" for name in softeval.__all__ if name[0].isupper()}
    | {name: f"softeval.{name}" for name in softeval.list_measures()}
    | {name: f"softeval.cluster.{name}" for name in softeval.cluster.__all__}
)


def link_public_names(app, doctree):
    """Make a public name in backticks a link to its formula and options on the API page."""
    for code in list(doctree.findall(nodes.literal)):
        target = LINKED.get(code.astext())
        if target and type(code.parent) is nodes.paragraph:
            link = pending_xref(refdomain="py", reftype="obj", reftarget=target)
            code.parent.replace(code, link)
            link += code


def setup(app):
    app.connect("doctree-read", link_public_names)
