"""The rules of protocol 1. Stored runs are verified by them, so what they work out must never change."""
