"""Taking one turn: brief, call, look things up, validate, publish."""
