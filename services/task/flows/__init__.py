"""A task's steps: their shape, the graph that they make, and the walk through it."""
