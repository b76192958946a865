from django.urls import path
from rest_framework.routers import SimpleRouter

from pixelproof.apps.catalog.api import (
    checks,
    datasets,
    images,
    instances,
    patterns,
    replays,
    worlds,
)

router = SimpleRouter()
router.register("worlds", worlds.WorldViewSet)
router.register("checks", checks.CheckRunViewSet)
router.register("replays", replays.ReplayViewSet)
router.register("patterns", patterns.PatternViewSet)
router.register("datasets", datasets.DatasetViewSet)
router.register("instances", instances.InstanceViewSet)
urlpatterns = [*router.urls, path("images/<slug:sha256>/", images.ImageView.as_view(), name="catalog-image")]
