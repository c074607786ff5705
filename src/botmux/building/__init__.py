"""Turns a bot folder into a release. Serving never imports this."""
