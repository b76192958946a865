from django.urls import include, path

from pixelproof.apps.catalog import examples, masks, views

urlpatterns = [
    path("", include("pixelproof.apps.catalog.upload_urls")),
    path("datasets/generate/", views.choose_worlds, name="generate"),
    path("images/<slug:sha256>/", views.image, name="image"),
    path("images/<slug:sha256>/thumbnail/", views.image, {"thumbnail": True}, name="thumbnail"),
    path("instances/<int:pk>/mask/", masks.instance_mask, name="mask-fragment"),
    path("examples/<int:pk>/proof/", examples.example_proof, name="example-proof"),
    path("api/v1/", include("pixelproof.apps.catalog.api.routes")),
]
