"""Getting the submissions."""
