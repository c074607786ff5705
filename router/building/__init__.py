"""Builds the router's part of a release. Serving never imports this."""
