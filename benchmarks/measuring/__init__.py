"""How the benchmarks start a server, load it from outside, and report what they saw. It needs Linux."""
