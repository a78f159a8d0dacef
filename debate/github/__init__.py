"""Posting a run to a pull request on GitHub."""
