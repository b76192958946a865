from django.urls import path
from rest_framework.routers import SimpleRouter

from pixelproof.apps.finetunes import admin, api

router = SimpleRouter()
router.register("api/v1/splits", api.SplitViewSet, basename="split")
router.register("api/v1/finetunes", api.FinetuneViewSet)
router.register("api/v1/transfers", api.TransferViewSet)

urlpatterns = [
    path("training/split/", admin.new_split, name="new-split"),
    path("training/finetune/", admin.new_finetune, name="new-finetune"),
    path("training/transfer/", admin.new_transfer, name="new-transfer"),
    *router.urls,
]
