"""The reviewer's API: the same services and the same narrow objects as the pages."""

from typing import Any, cast
from uuid import UUID

from django.http import HttpResponse
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from pixelproof.answers import Kind
from pixelproof.apps.console.api import AnyAccept, validated
from review import blind
from review.api.authentication import IsReviewer, ReviewerToken
from review.models import Assignment, Reviewer
from review.models.assignments import FLAGS
from review.services import claiming, reviewing

RETRY_SECONDS = 30


class AnswerField(serializers.CharField):
    """Text, a number, or a list for a sequence or a set."""

    def to_internal_value(self, data: Any) -> str:
        parts = data if isinstance(data, list) else [data]
        return ", ".join(serializers.CharField.to_internal_value(self, part) for part in parts) or "none"


class QuestionSerializer(serializers.Serializer[Any]):
    assignment = serializers.UUIDField()
    question = serializers.CharField()
    options = serializers.ListField(child=serializers.CharField())
    answer_kind = serializers.CharField(help_text=", ".join(Kind))
    image_url = serializers.CharField()
    practice = serializers.BooleanField()
    answered = serializers.BooleanField(help_text="The answer is locked, and the verdict is due.")
    answer = serializers.CharField(required=False, allow_null=True, help_text="Your own, once it is locked.")


class AnswerSerializer(serializers.Serializer[Any]):
    answer = AnswerField(allow_null=True, help_text="Null is “I can't tell”.")


class RevealSerializer(serializers.Serializer[Any]):
    recorded_answer = serializers.CharField(allow_null=True, help_text="Null while the study holds it back.")
    answer_matches = serializers.BooleanField(allow_null=True)


class PinSerializer(serializers.Serializer[Any]):
    x = serializers.FloatField(min_value=0, max_value=1)
    y = serializers.FloatField(min_value=0, max_value=1)


class VerdictSerializer(serializers.Serializer[Any]):
    flags = serializers.ListField(
        child=serializers.ChoiceField(FLAGS), help_text="Empty for a valid instance."
    )
    note = serializers.CharField(default="", allow_blank=True, allow_null=True)
    pin = PinSerializer(default=None, allow_null=True)


class SkipSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField()


class SavedSerializer(serializers.Serializer[Any]):
    saved = serializers.BooleanField()


class ReviewerView(APIView):
    authentication_classes = [ReviewerToken]
    permission_classes = [IsReviewer]
    parser_classes = [JSONParser]

    @property
    def reviewer(self) -> Reviewer:
        return cast(Reviewer, self.request.auth)

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(NotFound() if isinstance(exc, Assignment.DoesNotExist) else exc)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Response:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **kwargs)


class NextView(ReviewerView):
    @extend_schema(request=None, responses={200: QuestionSerializer, 204: None}, tags=["reviewing"])
    def post(self, request: Request, slug: str) -> Response:
        """The same assignment until it is finished. 204 when none is left, with Retry-After if more may come."""
        if slug != self.reviewer.study.slug:
            raise NotFound
        if (assignment := claiming.next_assignment(reviewer=self.reviewer)) is None:
            finished = blind.rest(self.reviewer).reason in ("finished", "closed")
            return Response(status=204, headers={} if finished else {"Retry-After": str(RETRY_SECONDS)})
        asked, reveal = blind.question(assignment), blind.reveal(assignment)
        image_url = reverse("review:api-image", args=[asked.assignment])
        more = {"image_url": image_url, "answered": bool(reveal)} | (
            {"answer": reveal.answer} if reveal else {}
        )
        shown = {name: value for name, value in vars(asked).items() if name != "answer_form"}
        return Response(shown | more)


class AnswerView(ReviewerView):
    @extend_schema(request=AnswerSerializer, responses=RevealSerializer, tags=["reviewing"])
    def post(self, request: Request, key: UUID) -> Response:
        """Locks the answer. The same answer again gets the same reply, and another gets 409."""
        answer = validated(AnswerSerializer, request.data)["answer"]
        reveal = blind.reveal(reviewing.lock_answer(reviewer=self.reviewer, key=key, answer=answer))
        return Response(
            {
                "recorded_answer": reveal and reveal.recorded_answer,
                "answer_matches": reveal and reveal.matches,
            }
        )


class VerdictView(ReviewerView):
    @extend_schema(request=VerdictSerializer, responses=SavedSerializer, tags=["reviewing"])
    def post(self, request: Request, key: UUID) -> Response:
        """Records or revises the verdict. No flags after a mismatch means “my mistake”."""
        body = validated(VerdictSerializer, request.data)
        pin = body["pin"] and (body["pin"]["x"], body["pin"]["y"])
        reviewing.give_verdict(
            reviewer=self.reviewer, key=key, flags=body["flags"], note=body["note"] or "", pin=pin
        )
        return Response({"saved": True})


class SkipView(ReviewerView):
    @extend_schema(request=SkipSerializer, responses=SavedSerializer, tags=["reviewing"])
    def post(self, request: Request, key: UUID) -> Response:
        reviewing.skip(
            reviewer=self.reviewer, key=key, reason=validated(SkipSerializer, request.data)["reason"]
        )
        return Response({"saved": True})


class ImageView(ReviewerView):
    content_negotiation_class = AnyAccept

    @extend_schema(responses={(200, "image/*"): OpenApiTypes.BINARY}, tags=["reviewing"])
    def get(self, request: Request, key: UUID) -> HttpResponse:
        data, media_type = blind.image(self.reviewer, key)
        return HttpResponse(data, content_type=media_type)
