"""The rules of protocol 2: those of protocol 1, and the cross-examination of defects."""
