"""Finds typed values in folded text: numbers, ordinals, money, measurements, dates, times and durations."""
