"""Reading the files of a bot folder."""
