"""How a submission came about: its sessions and its commits."""
