"""Recovers the content of a release of format 1, which did not keep it. Nothing else reads that format."""
