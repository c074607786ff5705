"""Calls the LLM that judges, within its limits. botmux.router.policy.judging says when, and what its choice does."""
