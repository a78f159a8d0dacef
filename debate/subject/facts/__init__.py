"""Static analysis."""
