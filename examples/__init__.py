"""The example bots that `botmux init` copies."""
