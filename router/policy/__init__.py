"""Decides a turn with no side effect: rules, the classifier, the bots' proposals and the decision."""
