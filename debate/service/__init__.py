"""Judging requests that arrive in `.specs/inbox`."""
