from django.urls import path

from pixelproof.apps.catalog import views

urlpatterns = [
    path("images/<slug:sha256>/", views.image, name="image"),
    path("images/<slug:sha256>/thumbnail/", views.image, {"thumbnail": True}, name="thumbnail"),
]
