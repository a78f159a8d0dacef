"""Judging a hackathon."""
