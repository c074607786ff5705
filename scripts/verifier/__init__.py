"""Trains the verifier that botmux ships."""
