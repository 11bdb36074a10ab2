"""The contracts in pyproject.toml order the folders, and this the files."""

from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other_in_a_circle():
    # Imports inside functions and under TYPE_CHECKING count too.
    graph = grimp.build_graph("softeval", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the circle
    assert order.index("softeval.arrays") < order.index("softeval.partitions.base")
