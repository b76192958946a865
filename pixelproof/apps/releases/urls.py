from django.urls import path
from rest_framework.routers import SimpleRouter

from pixelproof.apps.releases import admin, api

router = SimpleRouter()
router.register("api/v1/releases", api.ReleaseViewSet)

urlpatterns = [
    path("datasets/<int:pk>/release/", admin.release_form, name="release"),
    *router.urls,
]
