from django.urls import include, path
from rest_framework.routers import SimpleRouter

from review.api import reviewing as reviewer_api
from review.api.audit import AuditView
from review.api.studies import StudyViewSet
from review.views import audit, joining, ratings, reports, reviewing, studies

app_name = "review"

router = SimpleRouter()
router.register("api/v1/studies", StudyViewSet)

reviewer_pages = [
    path("", reviewing.home, name="home"),
    path("<uuid:key>/answer/", reviewing.answer, name="answer"),
    path("<uuid:key>/verdict/", reviewing.verdict, name="verdict"),
    path("<uuid:key>/image/", reviewing.image, name="image"),
    path("<uuid:key>/image/<int:number>/", reviewing.image, name="image"),
    path("<uuid:key>/reading/", reviewing.reading, name="reading"),
    path("<uuid:key>/proof/", reviewing.proof, name="proof"),
    path("<uuid:key>/skip/", reviewing.skip, name="skip"),
    path("<uuid:key>/", reviewing.revise, name="revise"),
    path("next/", reviewing.start, name="start"),
    path("latest/", reviewing.revise, name="latest"),
    path("reviews/", reviewing.history, name="history"),
]

assignment_api = [
    path("answer/", reviewer_api.AnswerView.as_view(), name="api-answer"),
    path("verdict/", reviewer_api.VerdictView.as_view(), name="api-verdict"),
    path("skip/", reviewer_api.SkipView.as_view(), name="api-skip"),
    path("image/", reviewer_api.ImageView.as_view(), name="api-image"),
    path("image/<int:number>/", reviewer_api.FurtherImageView.as_view(), name="api-image"),
    path("reading/", reviewer_api.ReadingView.as_view(), name="api-reading"),
    path("proof/", reviewer_api.ProofView.as_view(), name="api-proof"),
]

organiser_pages = [
    path("", studies.overview, name="study"),
    path("manage/", studies.manage, name="manage"),
    path("ratings/", ratings.import_ratings, name="import-ratings"),
    path("report/", reports.report, name="report"),
    path("audit/", audit.of_study, name="audit"),
    path("<slug:name>.csv", reports.csv_file, name="csv"),
]

urlpatterns = [
    path("r/<slug:token>/", include(reviewer_pages)),
    path("join/<slug:token>/", joining.join, name="join"),
    path("api/v1/assignments/<uuid:key>/", include(assignment_api)),
    path("api/v1/studies/<slug:slug>/next/", reviewer_api.NextView.as_view(), name="api-next"),
    path("api/v1/audits/", AuditView.as_view(), name="api-audit"),
    path("datasets/<int:pk>/audit/", audit.of_dataset, name="dataset-audit"),
    path("studies/<slug:slug>/", include(organiser_pages)),
    path("", include("review.adjudication.urls")),
    path("", include("review.write_up.urls")),
    path("", include("review.suspects.urls")),
    path("", include("review.gallery.urls")),
    *router.urls,
]
