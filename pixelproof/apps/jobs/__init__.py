"""Long work. The database owns a job's state; Celery only delivers its id."""

# A user's name for each queue, to the broker's. Training needs PyTorch, and holds a machine for hours.
QUEUES = {"default": "celery", "training": "training"}
