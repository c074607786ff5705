"""What `botmux serve` runs: a router with its APIs and console, or one bot."""
