"""Testing a bot on labelled cases and on scripted conversations."""
