"""The botmux command."""
