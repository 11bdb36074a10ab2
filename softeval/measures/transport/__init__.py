"""The transport interval [d0, d1]. docs/appendix/proofs.md proves the bounds used here."""
