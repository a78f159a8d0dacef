"""Measuring a panel on labelled code."""
