"""Reading coding agents' transcripts."""
