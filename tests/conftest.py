import zlib

import numpy as np
import pytest

from softeval import registry


@pytest.fixture
def rng(request):
    """A generator seeded by the test's name, so that no test moves another's cases."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture
def scratch_registry(monkeypatch):
    """Forget what the test registers."""
    for table in (registry.KINDS, registry.MEASURES):
        table.names()
        monkeypatch.setattr(table, "_entries", dict(table._entries))
