"""Judging one solution, or several under one spec."""
