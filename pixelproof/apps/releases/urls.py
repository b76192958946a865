from django.urls import path
from rest_framework.routers import SimpleRouter

from pixelproof.apps.releases import api, views

router = SimpleRouter()
router.register("api/v1/releases", api.ReleaseViewSet)
router.register("api/v1/restylings", api.RestyleViewSet, basename="restyling")

urlpatterns = [
    path("datasets/<int:pk>/release/", views.release, name="release"),
    path("datasets/<int:pk>/restyle/", views.restyle, name="restyle"),
    path("datasets/<int:pk>/restyle/upload/", views.upload, name="restyle-upload"),
    *router.urls,
]
