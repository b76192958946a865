"""The reviewer's API: the same services and the same narrow objects as the pages."""

from typing import Any, cast
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.http import HttpResponse
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotFound
from rest_framework.parsers import JSONParser
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from pixelproof.answers import Kind
from pixelproof.apps.console.api import AnyAccept, validated
from review import blind
from review.models import Assignment, Category, Reviewer
from review.models.assignments import FLAGS
from review.services import claiming, reviewing
from review.services.reviewers import find_reviewer

RETRY_SECONDS = 30


class AnswerField(serializers.CharField):
    """Text, a number, or a list: of the options chosen, or of a sequence's or a set's items."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(trim_whitespace=False, **kwargs)  # Two options may differ only in their indentation.

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, list):
            return [serializers.CharField.to_internal_value(self, part) for part in data]
        return super().to_internal_value(data)


class QuestionSerializer(serializers.Serializer[Any]):
    assignment = serializers.UUIDField()
    question = serializers.CharField()
    options = serializers.ListField(child=serializers.CharField())
    answer_kind = serializers.CharField(help_text=", ".join(Kind))
    answer_form = serializers.CharField(
        help_text="What is wanted, in words: “a number, in cm, to 1 decimal”."
    )
    unit = serializers.CharField(allow_blank=True)
    precision = serializers.IntegerField(allow_null=True, help_text="Decimals.")
    tolerance = serializers.FloatField(allow_null=True, help_text="Relative: 0.05 is 5%.")
    image_url = serializers.CharField(allow_null=True, help_text="The first image, if there is one.")
    image_urls = serializers.ListField(child=serializers.CharField())
    practice = serializers.BooleanField()
    answered = serializers.BooleanField(help_text="The answer is locked, and the verdict is due.")
    answer = serializers.CharField(required=False, allow_null=True, help_text="Your own, once it is locked.")


class AnswerSerializer(serializers.Serializer[Any]):
    answer = AnswerField(allow_null=True, help_text="Null is “I can't tell”.")


class LockSerializer(AnswerSerializer):
    flagging = serializers.BooleanField(
        default=False, help_text="In a quick study, asks for the second step."
    )


class RevealSerializer(serializers.Serializer[Any]):
    finished = serializers.BooleanField(required=False, help_text="In a quick study: no verdict is due.")
    recorded_answer = serializers.CharField(
        allow_null=True, help_text="Null while the study holds it back, or if there is none."
    )
    answer_matches = serializers.BooleanField(allow_null=True)
    accepted_answers = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Where several are accepted: all of them."
    )
    proof_url = serializers.CharField(required=False, help_text="Where a proof is offered.")
    instruction = serializers.CharField(
        required=False, help_text="On a Prolific participant's attention check."
    )


class ReadingSerializer(serializers.Serializer[Any]):
    answer = serializers.CharField(allow_null=True, help_text="What would be locked. Null is “I can't tell”.")


class ProofSerializer(serializers.Serializer[Any]):
    marks = serializers.ListField(child=serializers.DictField(), help_text="In the first image's pixels.")


class PinSerializer(serializers.Serializer[Any]):
    x = serializers.FloatField(min_value=0, max_value=1)
    y = serializers.FloatField(min_value=0, max_value=1)
    image = serializers.IntegerField(default=0, help_text="Which image, from 0.")


class VerdictSerializer(serializers.Serializer[Any]):
    flags = serializers.ListField(
        child=serializers.ChoiceField(FLAGS), help_text="Empty for a valid instance."
    )
    note = serializers.CharField(default="", allow_blank=True, allow_null=True)
    pin = PinSerializer(default=None, allow_null=True)
    same_answer = serializers.BooleanField(default=False, help_text="The two answers differ only in form.")
    category = serializers.ChoiceField(Category.values, default="", allow_blank=True, allow_null=True)
    sketch = serializers.JSONField(default=None, allow_null=True, help_text="Marks, sent with a flag.")


class SkipSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField()


class SavedSerializer(serializers.Serializer[Any]):
    saved = serializers.BooleanField()


class ReviewerToken(TokenAuthentication):
    """It opens the reviewer's API and nothing else."""

    def authenticate_credentials(self, key: str) -> tuple[AnonymousUser, Reviewer]:
        if (reviewer := find_reviewer(token=key)) is None:
            raise AuthenticationFailed("This token is unknown or has been withdrawn.")
        return AnonymousUser(), reviewer


class IsReviewer(BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        return isinstance(request.auth, Reviewer)


class ReviewerTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = ReviewerToken
    name = "reviewerToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "Token TOKEN"}


class ReviewerView(APIView):
    authentication_classes = [ReviewerToken]
    permission_classes = [IsReviewer]
    parser_classes = [JSONParser]

    @property
    def reviewer(self) -> Reviewer:
        return cast(Reviewer, self.request.auth)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, blind.ImageMissingError):
            exc = NotFound(str(exc))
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
            finished = blind.rest(self.reviewer).has_ended
            return Response(status=204, headers={} if finished else {"Retry-After": str(RETRY_SECONDS)})
        asked, reveal = blind.question(assignment), blind.reveal(self.reviewer, assignment)
        first = reverse("review:api-image", args=[asked.assignment])
        urls = [f"{first}{number}/" if number > 1 else first for number in range(1, asked.images + 1)]
        shown = {name: value for name, value in vars(asked).items() if name != "images"}
        shown |= {"image_url": urls[0] if urls else None, "image_urls": urls, "answered": bool(reveal)}
        return Response(shown | ({"answer": reveal.answer} if reveal else {}))


class ReadingView(ReviewerView):
    @extend_schema(request=AnswerSerializer, responses=ReadingSerializer, tags=["reviewing"])
    def post(self, request: Request, key: UUID) -> Response:
        """How an answer would be read. It locks nothing, and an answer with no clear reading gets 400."""
        answer = validated(AnswerSerializer, request.data)["answer"]
        return Response({"answer": blind.reading(self.reviewer, key, answer)})


class AnswerView(ReviewerView):
    @extend_schema(request=LockSerializer, responses=RevealSerializer, tags=["reviewing"])
    def post(self, request: Request, key: UUID) -> Response:
        """Locks the answer. The same answer again gets the same reply, and another gets 409."""
        body = validated(LockSerializer, request.data)
        assignment = reviewing.lock_answer(reviewer=self.reviewer, key=key, **body)
        if (reveal := blind.reveal(self.reviewer, assignment)) is None:
            return Response({"recorded_answer": None, "answer_matches": None})
        shown: dict[str, Any] = {"recorded_answer": reveal.recorded_answer, "answer_matches": reveal.matches}
        if self.reviewer.study.quick:
            shown["finished"] = bool(reveal.revision)
        if reveal.also_accepted:
            shown["accepted_answers"] = [reveal.recorded_answer, *reveal.also_accepted]
        if reveal.instruction:
            shown["instruction"] = reveal.instruction
        if reveal.has_proof:
            shown["proof_url"] = reverse("review:api-proof", args=[key])
        return Response(shown)


class ProofView(ReviewerView):
    @extend_schema(request=None, responses=ProofSerializer, tags=["reviewing"])
    def post(self, request: Request, key: UUID) -> Response:
        """The marks that prove a world's answer. The request is recorded, and before the reveal it gets 409."""
        return Response({"marks": blind.proof(self.reviewer, key)})


class VerdictView(ReviewerView):
    @extend_schema(request=VerdictSerializer, responses=SavedSerializer, tags=["reviewing"])
    def post(self, request: Request, key: UUID) -> Response:
        """Records or revises the verdict. No flags after a mismatch means “my mistake”."""
        body = validated(VerdictSerializer, request.data)
        pin = body["pin"]
        reviewing.give_verdict(
            reviewer=self.reviewer,
            key=key,
            flags=body["flags"],
            note=body["note"] or "",
            pin=pin and (pin["x"], pin["y"]),
            pin_image=pin["image"] if pin else 0,
            category=body["category"] or "",
            same_answer=body["same_answer"],
            sketch=body["sketch"],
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


class FurtherImageView(ReviewerView):
    content_negotiation_class = AnyAccept

    @extend_schema(
        operation_id="assignments_further_image_retrieve",
        responses={(200, "image/*"): OpenApiTypes.BINARY},
        tags=["reviewing"],
    )
    def get(self, request: Request, key: UUID, number: int) -> HttpResponse:
        """The image that the question calls `<image NUMBER>`."""
        data, media_type = blind.image(self.reviewer, key, number)
        return HttpResponse(data, content_type=media_type)
