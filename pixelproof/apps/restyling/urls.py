from django.urls import path
from rest_framework.routers import SimpleRouter

from pixelproof.apps.restyling import views

router = SimpleRouter()
router.register("api/v1/restylings", views.RestyleViewSet, basename="restyling")

urlpatterns = [
    path("datasets/<int:pk>/restyle/", views.restyle, name="restyle"),
    path("datasets/<int:pk>/restyle/upload/", views.upload, name="restyle-upload"),
    *router.urls,
]
