"""The settings of bot.yaml, a module for each section."""
