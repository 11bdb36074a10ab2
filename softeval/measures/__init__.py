"""The measures, one folder a family. They see credal forms only."""
