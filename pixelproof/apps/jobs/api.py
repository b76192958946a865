from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job


class JobSerializer(serializers.ModelSerializer[Job]):
    waiting_note = serializers.SerializerMethodField(help_text="Why a queued job has not started.")

    class Meta:
        model = Job
        exclude = ["params", "attempt", "heartbeat_at"]

    def get_waiting_note(self, job: Job) -> str:
        return queue.waiting_note(job)


def accepted(job: Job) -> Response:
    """The reply to a request that queued a job."""
    return Response(JobSerializer(job).data, status=202)


class JobViewSet(viewsets.ReadOnlyModelViewSet[Job]):
    queryset = Job.objects.all()
    serializer_class = JobSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        queue.cancel(job=self.get_object())
        return Response(JobSerializer(self.get_object()).data)
