"""Runs the modules that a campaign emits."""
