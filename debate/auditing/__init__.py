"""Looking back at what was judged, and ruling on it."""
