from django.contrib import admin

from pixelproof.apps.console.read_only import ReadOnlyAdmin
from review.models import LogEntry


@admin.register(LogEntry)
class LogAdmin(ReadOnlyAdmin):
    list_display = ["at", "study", "actor", "action", "detail"]
    list_filter = ["study", "action"]
    list_select_related = ["study"]
    search_fields = ["actor", "detail"]
