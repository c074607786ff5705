"""Canaries: splitting traffic, comparing the two deployments, and rolling back."""
