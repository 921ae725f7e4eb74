"""What goes through Redis, and the worker processes."""
