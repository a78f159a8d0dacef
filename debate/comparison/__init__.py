"""Ranking implementations of one requirements document."""
