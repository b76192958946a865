from rest_framework.routers import SimpleRouter

from pixelproof.apps.jobs.api import JobViewSet

router = SimpleRouter()
router.register("api/v1/jobs", JobViewSet)
urlpatterns = router.urls
