"""Finding slot values in a sentence with a conditional random field."""
