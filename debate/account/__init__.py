"""A run or a ranking, read once into plain data. Every view draws from it."""
