from django.urls import path
from rest_framework.routers import SimpleRouter

from pixelproof.apps.releases import api, views

router = SimpleRouter()
router.register("api/v1/releases", api.ReleaseViewSet)

urlpatterns = [
    path("datasets/<int:pk>/release/", views.release, name="release"),
    *router.urls,
]
