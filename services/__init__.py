"""The five bots. Each has a builder and an engine."""
