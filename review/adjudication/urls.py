"""The routes of adjudication."""

from django.urls import include, path

from review.api.adjudication import AgreedView, CaseView, ErrataView, OffersView, QueueView, WorldView
from review.views import adjudication, adjudicator, errata

pages = [
    path("adjudication/", adjudication.queue, name="adjudication"),
    path("adjudication/agreed/", adjudication.agreed, name="agreed"),
    path("adjudication/<int:pk>/", adjudication.case, name="case"),
    path("adjudication/<int:pk>/world/", adjudication.world, name="case-world"),
    path("adjudication/<int:pk>/mask/", adjudicator.mask, name="case-mask"),
    path("adjudication/<int:pk>/proof/", adjudicator.proof),
]

api = [
    path("adjudication/", QueueView.as_view()),
    path("adjudication/agreed/", AgreedView.as_view()),
    path("adjudication/<int:pk>/", CaseView.as_view()),
    path("adjudication/<int:pk>/world/", WorldView.as_view()),
]

# The same pages for any instance, whether or not a study holds it.
outside_studies = [
    path("adjudication/instances/<int:pk>/", adjudication.case, name="rule-instance"),
    path("adjudication/instances/<int:pk>/world/", adjudication.world, name="rule-world"),
    path("adjudication/instances/<int:pk>/mask/", adjudicator.mask, name="rule-mask"),
    path("adjudication/instances/<int:pk>/proof/", adjudicator.proof),
    path("api/v1/adjudication/instances/<int:pk>/", CaseView.as_view()),
    path("api/v1/adjudication/instances/<int:pk>/world/", WorldView.as_view()),
]

urlpatterns = [
    path("", include(outside_studies), {"slug": None}),
    path("adjudication/datasets/<int:pk>/errata/", errata.errata, name="errata"),
    path("adjudication/datasets/<int:pk>/errata.csv", errata.table, name="errata-csv"),
    path("adjudication/datasets/<int:pk>/errata.html", errata.page, name="errata-html"),
    path("api/v1/adjudication/datasets/<int:pk>/errata/", ErrataView.as_view()),
    path("api/v1/adjudication/datasets/<int:pk>/errata/offers/", OffersView.as_view()),
    path("adjudication/", adjudicator.studies, name="adjudications"),
    path("studies/<slug:slug>/", include(pages)),
    path("api/v1/studies/<slug:slug>/", include(api)),
]
