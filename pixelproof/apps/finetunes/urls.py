from django.urls import path
from rest_framework.routers import SimpleRouter

from pixelproof.apps.finetunes import api, views

router = SimpleRouter()
router.register("api/v1/splits", api.SplitViewSet, basename="split")
router.register("api/v1/finetunes", api.FinetuneViewSet)
router.register("api/v1/transfers", api.TransferViewSet)

urlpatterns = [
    path("training/split/", views.split, name="new-split"),
    path("training/finetune/", views.finetune, name="new-finetune"),
    path("training/transfer/", views.transfer, name="new-transfer"),
    *router.urls,
]
