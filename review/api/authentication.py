"""A reviewer's token, which opens the reviewer's API and nothing else."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from review.models import Reviewer
from review.services.reviewers import find_reviewer


class ReviewerToken(TokenAuthentication):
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
