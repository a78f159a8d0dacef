"""Exit codes. Programs depend on these."""

FINISHED = 0
FAILED = 1
BAD_INPUT = 2
NEEDS_A_PERSON = 3
UNFINISHED = 4
INTERRUPTED = 130
