"""Chooses a release, loads its router and bots, and follows changes of release or canary."""
