"""The controller: open turns, wait for their files, conclude."""
