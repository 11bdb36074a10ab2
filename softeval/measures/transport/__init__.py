"""The transport interval [d0, d1]. docs/transport.md proves the bounds used here."""
