"""The masked conversation log."""
