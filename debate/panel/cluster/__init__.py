"""Workers on other machines. Celery carries a turn's id; the shared folder stays the only record."""
