"""Ways to reach a model, and the budget."""
