"""The routes of the gallery."""

from django.urls import path

from review.gallery import actions, api, closer, grid

urlpatterns = [
    path("datasets/<int:pk>/gallery/", grid.gallery, name="gallery"),
    path("datasets/<int:pk>/gallery/rule/", actions.rule, name="gallery-rule"),
    path("datasets/<int:pk>/gallery/study/", actions.study, name="gallery-study"),
    path("datasets/<int:pk>/gallery/export/", actions.export, name="gallery-export"),
    path("instances/<int:pk>/closer/", closer.closer, name="gallery-closer"),
    path("bulk-rulings/<int:pk>/undo/", actions.undo, name="gallery-undo"),
    path("api/v1/gallery/", api.GalleryView.as_view()),
    path("api/v1/bulk-rulings/", api.RuleOnManyView.as_view()),
    path("api/v1/bulk-rulings/<int:pk>/undo/", api.UndoView.as_view()),
]
