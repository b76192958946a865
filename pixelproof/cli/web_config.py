"""gunicorn's settings."""

worker_class = "gthread"
threads = 8
preload_app = True
graceful_timeout = 3
keepalive = 30
control_socket_disable = True
loglevel = "warning"
