"""The command line. Nothing else in softeval prints."""

from softeval.cli.app import main

__all__ = ["main"]
