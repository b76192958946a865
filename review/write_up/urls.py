"""The routes of the write-up."""

from django.urls import path

from review.api.write_up import AccuracyTableView, WriteUpView, WriteUpZipView
from review.views.write_up import accuracy_table, write_up

urlpatterns = [
    path("studies/<slug:slug>/write-up/", write_up, name="write-up"),
    path("studies/<slug:slug>/write-up.zip", write_up, {"as_zip": True}, name="write-up-zip"),
    path("api/v1/studies/<slug:slug>/write-up/", WriteUpView.as_view()),
    path("api/v1/studies/<slug:slug>/write-up/zip/", WriteUpZipView.as_view()),
    path("datasets/<int:pk>/accuracy-table/", accuracy_table, name="accuracy-table"),
    path("api/v1/accuracy-table/", AccuracyTableView.as_view()),
]
