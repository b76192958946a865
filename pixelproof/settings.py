"""Django's settings. Users change them through the environment; docs/reference.md lists the variables."""

import os
from datetime import timedelta

from pixelproof import environment, logs, paths

HOME = paths.home()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = False
SECRET_KEY = os.environ.get("PIXELPROOF_SECRET_KEY") or paths.stored_secret("secret-key")

# The address at which people reach the server: commands print links with it.
CONFIGURED_URL = os.environ.get("PIXELPROOF_URL", "").rstrip("/")
_public = environment.public_url(CONFIGURED_URL)
PUBLIC_URL = _public.geturl()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", _public.hostname]
ALLOWED_HOSTS += os.environ.get("PIXELPROOF_ALLOWED_HOSTS", "").replace(",", " ").split()
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = _public.scheme == "https"
# Cookies ignore the port, so the usual names would clash with other Django sites on this machine.
CSRF_COOKIE_NAME = "pixelproof_csrf"
SESSION_COOKIE_NAME = "pixelproof_session"

# How many proxies stand in front. Only then are X-Forwarded-Proto and X-Forwarded-For believed.
PROXIES = environment.proxies()
if PROXIES and _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz"]  # a monitor asks from behind the proxy
    SECURE_HSTS_SECONDS = 365 * 24 * 3600

INSTALLED_APPS = [
    "pixelproof.apps.console.apps.ConsoleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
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
    "pixelproof.apps.restyling",
    "pixelproof.apps.campaigns",
    "pixelproof.apps.finetunes",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "pixelproof.apps.console.content_policy.middleware",
    "pixelproof.apps.operations.middleware.StorableText",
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

DATABASES = {"default": environment.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# Counted in the database, so across processes; and by name and address together, so nobody locks out another.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "pixelproof.apps.console.login.client_address"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_SENSITIVE_PARAMETERS = ["username"]  # people type their password there by mistake
AXES_LOCKOUT_TEMPLATE = "console/locked.html"
SILENCED_SYSTEM_CHECKS = [
    "axes.W002",  # its middleware wraps the login view, in place of every request
    "security.W005",  # these two ask for HSTS on subdomains, which may be other people's sites
    "security.W021",
]

TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
STATICFILES_DIRS = [paths.STATIC]
WHITENOISE_USE_FINDERS = True  # served from where they lie, so there is no collectstatic step
STORAGES = {
    "default": environment.store(HOME),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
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

JOB_LEASE_SECONDS = environment.lease_seconds()
CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT_OPTIONS = environment.broker(HOME)
if CELERY_BROKER_URL.startswith("filesystem:"):
    CELERY_BROKER_TRANSPORT = "pixelproof.apps.jobs.folder_queue:Transport"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_IMPORTS = ["pixelproof.apps.operations.workers"]
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweep delivers again
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

LOGGING = logs.configuration()
