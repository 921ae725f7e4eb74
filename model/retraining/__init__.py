"""The loop from people's corrections to a better model in service. docs/retraining.md walks through it."""
