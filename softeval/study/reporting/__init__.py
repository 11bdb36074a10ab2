"""From ranks and tests to a page, tables and figures."""
