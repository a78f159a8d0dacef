"""Types and the rules of a debate. Nothing here does I/O."""
