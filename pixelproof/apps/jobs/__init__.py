"""Long work. The database owns a job's state; Celery only delivers its id."""
