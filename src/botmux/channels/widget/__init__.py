"""The chat widget: its script, and the public endpoint that the script calls."""
