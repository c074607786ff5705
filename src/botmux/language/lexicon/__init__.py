"""Closed word classes of Chinese and English. The patterns match folded text."""
