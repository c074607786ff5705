"""RouterService: its handlers, its stream and its limits."""
