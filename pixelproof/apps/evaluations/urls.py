from django.urls import path
from rest_framework.routers import SimpleRouter

from pixelproof.apps.evaluations import api, views

router = SimpleRouter()
router.register("api/v1/evaluators", api.EvaluatorViewSet)
router.register("api/v1/evaluations", api.EvaluationViewSet, basename="evaluation")
router.register("api/v1/responses", api.ResponseViewSet)

urlpatterns = [
    path("evaluations/new/", views.evaluate, name="evaluate"),
    path("evaluations/import/", views.import_predictions, name="import-predictions"),
    path("evaluations/delete/", views.delete, name="delete-predictions"),
    path("evaluations/rescore/", views.rescore, name="rescore"),
    path("evaluations/compare/<int:dataset_id>/", views.compare, name="compare-predictions"),
    *router.urls,
]
