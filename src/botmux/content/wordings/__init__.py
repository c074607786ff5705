"""Model-written wordings: the content that they are for, and their file in the bot folder."""
