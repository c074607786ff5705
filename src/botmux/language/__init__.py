"""Folding, segmenting, rewriting and correcting text."""
