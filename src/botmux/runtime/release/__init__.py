"""What a build writes and a server reads."""
