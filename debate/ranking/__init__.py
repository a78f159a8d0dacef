"""Ordering entries and arbitrating contested places, for comparisons and juries alike."""
