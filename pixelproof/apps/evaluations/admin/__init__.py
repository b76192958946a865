"""The evaluation pages of the admin. Importing a module registers its pages."""

from pixelproof.apps.evaluations.admin import additions, evaluators, reports, responses  # noqa: F401
