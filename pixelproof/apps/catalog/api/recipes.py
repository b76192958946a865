"""The built-in recipes."""

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from pixelproof.errors import InputError
from pixelproof.formats.recipes import described, listed


class RecipeTitleSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    title = serializers.CharField()


class RecipeListSerializer(serializers.Serializer[None]):
    recipes = RecipeTitleSerializer(many=True)


class RecipeSerializer(RecipeTitleSerializer):
    text = serializers.CharField(help_text="As TOML, which an import takes as its `recipe`.")


class RecipeListView(APIView):
    @extend_schema(operation_id="recipes_list", responses=RecipeListSerializer)
    def get(self, request: Request) -> Response:
        """What `pixelproof recipes list --json` prints."""
        return Response({"recipes": listed()})


class RecipeView(APIView):
    @extend_schema(responses=RecipeSerializer)
    def get(self, request: Request, name: str) -> Response:
        """What `pixelproof recipes show --json` prints."""
        try:
            return Response(described(name))
        except InputError as error:
            raise Http404(str(error)) from None
