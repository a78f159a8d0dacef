"""The small questions that stand in for a brief when the model is an embedded one."""
