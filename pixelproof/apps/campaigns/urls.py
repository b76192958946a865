from django.urls import path
from rest_framework.routers import SimpleRouter

from pixelproof.apps.campaigns.api import campaigns, episodes, profiles
from pixelproof.apps.campaigns.views import results, starting, watching

router = SimpleRouter()
router.register("api/v1/campaigns", campaigns.CampaignViewSet)
router.register("api/v1/episodes", episodes.EpisodeViewSet)
router.register("api/v1/profiles", profiles.ProfileViewSet, basename="profile")

urlpatterns = [
    path("campaigns/new/", starting.start, name="campaign-start"),
    path("campaigns/report/", results.report, name="campaigns-compared"),
    path("campaigns/study/", results.study, name="campaigns-in-a-study"),
    path("campaigns/<int:pk>/settings/", starting.start, name="campaign-settings"),
    path("campaigns/<int:pk>/control/", watching.control, name="campaign-control"),
    path("campaigns/<int:pk>/live/", watching.live, name="campaign-live"),
    path("episodes/<int:pk>/transcript/", watching.transcript, name="episode-steps"),
    *router.urls,
]
