"""Makes organisers' logins."""

import secrets

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from rest_framework.authtoken.models import Token

from pixelproof.errors import ConflictError, InputError


@transaction.atomic
def create_organiser(*, name: str, password: str | None = None, reset: bool = False) -> tuple[str, str]:
    """Returns the password, generated unless given, and a new API token."""
    user = User.objects.filter(username=name).first() or User(username=name)
    if user.pk and not reset:
        raise ConflictError(f"{name} already has a login. Pass --reset for a new password and API token.")
    password = password or secrets.token_hex(10)
    user.is_staff = user.is_superuser = user.is_active = True
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    user.save()
    Token.objects.filter(user=user).delete()
    return password, Token.objects.create(user=user).key
