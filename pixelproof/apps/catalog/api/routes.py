from django.urls import path
from rest_framework.routers import SimpleRouter

from pixelproof.apps.catalog.api import datasets, images, instances, runs, worlds

router = SimpleRouter()
router.register("worlds", worlds.WorldViewSet)
router.register("checks", runs.CheckRunViewSet)
router.register("replays", runs.ReplayViewSet)
router.register("patterns", runs.PatternViewSet)
router.register("datasets", datasets.DatasetViewSet)
router.register("instances", instances.InstanceViewSet)
urlpatterns = [*router.urls, path("images/<slug:sha256>/", images.ImageView.as_view(), name="catalog-image")]
