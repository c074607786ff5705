"""Small talk from a sheet, with several replies for an entry."""
