from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView

admin.autodiscover()

urlpatterns = [
    path("", include("review.urls")),  # first, as most requests are reviewers'
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("", include("pixelproof.apps.operations.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("", include("pixelproof.apps.jobs.urls")),
    path("", include("pixelproof.apps.catalog.urls")),
    path("", include("pixelproof.apps.evaluations.urls")),
    path("", include("pixelproof.apps.releases.urls")),
    path("", include("pixelproof.apps.restyling.urls")),
    path("", include("pixelproof.apps.campaigns.urls")),
    path("", include("pixelproof.apps.finetunes.urls")),
]
handler500 = "pixelproof.apps.operations.errors.server_error"
