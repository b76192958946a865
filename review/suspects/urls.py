"""The routes of the suspects."""

from django.urls import path

from review.api.audit import SuspectsView
from review.views import audit

urlpatterns = [
    path("datasets/<int:pk>/suspects/", audit.suspects_of_dataset, name="dataset-suspects"),
    path("studies/<slug:slug>/suspects/", audit.suspects_of_study, name="suspects"),
    path("api/v1/suspects/", SuspectsView.as_view(), name="api-suspects"),
]
