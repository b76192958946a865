"""Django's settings. Users change them through the environment; docs/reference.md lists the variables."""

import os
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from pixelproof import paths
from pixelproof.errors import InputError

HOME = paths.home()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = False
SECRET_KEY = os.environ.get("PIXELPROOF_SECRET_KEY") or paths.stored_secret("secret-key")

# The address at which people reach the server: commands print links with it.
CONFIGURED_URL = os.environ.get("PIXELPROOF_URL", "").rstrip("/")
_last_url = paths.last_url().read_text().strip() if paths.last_url().exists() else ""
PUBLIC_URL = CONFIGURED_URL or _last_url or "http://127.0.0.1:8000"
_public = urlsplit(PUBLIC_URL)
if _public.scheme not in ("http", "https") or not _public.hostname:
    raise InputError(f"PIXELPROOF_URL must look like https://review.example.org, not {PUBLIC_URL!r}.")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", _public.hostname]
ALLOWED_HOSTS += os.environ.get("PIXELPROOF_ALLOWED_HOSTS", "").replace(",", " ").split()
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = _public.scheme == "https"
# Cookies ignore the port, so the usual names would clash with other Django sites on this machine.
CSRF_COOKIE_NAME = "pixelproof_csrf"
SESSION_COOKIE_NAME = "pixelproof_session"

INSTALLED_APPS = [
    "pixelproof.apps.console.apps.ConsoleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular",
    "rest_framework",
    "rest_framework.authtoken",
    "template_partials",
    "pixelproof.apps.console",
    "pixelproof.apps.jobs",
    "pixelproof.apps.catalog",
    "pixelproof.apps.evaluations",
    "review",
    "pixelproof.apps.releases",
    "pixelproof.apps.campaigns",
    "pixelproof.apps.finetunes",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "pixelproof.urls"
WSGI_APPLICATION = "pixelproof.wsgi.application"
LOGIN_URL = "admin:login"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [paths.TEMPLATES],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "pixelproof.sqlite3"}
if _url := os.environ.get("DATABASE_URL"):
    try:
        _database = dict(dj_database_url.parse(_url))
    except ValueError:
        raise InputError("DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME.") from None
if _database["ENGINE"].endswith("sqlite3"):
    _database["NAME"] = HOME / _database["NAME"]  # a relative path must mean the same in every process
    _database["OPTIONS"] = {
        # FULL: a review that was acknowledged outlives a power cut.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;",
        # A deferred transaction that turns to writing fails at once if another writes; this one waits.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
STATICFILES_DIRS = [paths.STATIC]
WHITENOISE_USE_FINDERS = True  # served from where they lie, so there is no collectstatic step
STORAGES = {
    "default": {
        "BACKEND": "pixelproof.apps.console.storage.AtomicFileStorage",
        "OPTIONS": {"location": HOME / "files"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "rest_framework.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["pixelproof.apps.console.api.IsOrganiser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "PAGE_SIZE": 100,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "pixelproof.apps.console.api_errors.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "PixelProof",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],  # enums stay inline, so that two fields named "status" never clash
}

if _redis := os.environ.get("REDIS_URL"):
    CELERY_BROKER_URL = _redis
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"socket_connect_timeout": 2, "max_retries": 1}
else:
    _queue = HOME / "queue"
    _queue.mkdir(exist_ok=True)
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(_queue),
        "data_folder_out": str(_queue),
        "control_folder": str(HOME / "queue-control"),
        "polling_interval": 0.1,
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweep delivers again
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Django logs the path of every 4xx reply, and a reviewer's path holds their token.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
