"""Boards as people read them."""
