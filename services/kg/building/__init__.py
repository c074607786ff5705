"""Turns the graph's files into its part of a release. Serving never imports this."""
