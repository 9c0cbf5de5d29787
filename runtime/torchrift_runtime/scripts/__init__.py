"""Parses, runs and observes users' scripts inside the target."""
