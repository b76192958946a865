from django.urls import path, re_path

from pixelproof.apps.catalog.admin import uploads as pages
from pixelproof.apps.catalog.admin.datasets import dataset_settings
from pixelproof.apps.catalog.api import recipes
from pixelproof.apps.catalog.api import uploads as api
from pixelproof.apps.jobs.uploads import TOKEN

urlpatterns = [
    path("datasets/import/", pages.upload, name="import-upload"),
    re_path(rf"^datasets/import/(?P<token>{TOKEN})/$", pages.choose_recipe, name="import-preview"),
    re_path(rf"^datasets/import/(?P<token>{TOKEN})/report/$", pages.report, name="import-report"),
    path("datasets/<int:pk>/export/", pages.export, name="export"),
    path("datasets/<int:pk>/settings/", dataset_settings, name="dataset-settings"),
    path("api/v1/imports/", api.ImportView.as_view()),
    path("api/v1/recipes/", recipes.RecipeListView.as_view()),
    path("api/v1/recipes/<slug:name>/", recipes.RecipeView.as_view()),
    path("api/v1/exports/", api.ExportView.as_view()),
    re_path(rf"^api/v1/exports/(?P<token>{TOKEN})/$", api.DownloadView.as_view(), name="export-download"),
]
