from django.urls import include, path, re_path

from pixelproof.apps.catalog import examples, masks, views
from pixelproof.apps.catalog.admin import uploads as pages
from pixelproof.apps.catalog.admin.datasets import dataset_settings
from pixelproof.apps.catalog.admin.versions import versions
from pixelproof.apps.catalog.api import recipes
from pixelproof.apps.catalog.api import uploads as api
from pixelproof.apps.jobs.uploads import TOKEN

urlpatterns = [
    path("datasets/import/", pages.upload, name="import-upload"),
    re_path(rf"^datasets/import/(?P<token>{TOKEN})/$", pages.choose_recipe, name="import-preview"),
    re_path(rf"^datasets/import/(?P<token>{TOKEN})/report/$", pages.report, name="import-report"),
    path("datasets/<int:pk>/export/", pages.export, name="export"),
    path("datasets/<int:pk>/versions/", versions, name="dataset-versions"),
    path("datasets/<int:pk>/settings/", dataset_settings, name="dataset-settings"),
    path("api/v1/imports/", api.ImportView.as_view()),
    path("api/v1/recipes/", recipes.RecipeListView.as_view()),
    path("api/v1/recipes/<slug:name>/", recipes.RecipeView.as_view()),
    path("api/v1/exports/", api.ExportView.as_view()),
    re_path(rf"^api/v1/exports/(?P<token>{TOKEN})/$", api.DownloadView.as_view(), name="export-download"),
    path("datasets/generate/", views.choose_worlds, name="generate"),
    path("images/<slug:sha256>/", views.image, name="image"),
    path("images/<slug:sha256>/thumbnail/", views.image, {"thumbnail": True}, name="thumbnail"),
    path("instances/<int:pk>/mask/", masks.instance_mask, name="mask-fragment"),
    path("examples/<int:pk>/proof/", examples.example_proof, name="example-proof"),
    path("api/v1/", include("pixelproof.apps.catalog.api.routes")),
]
