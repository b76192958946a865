"""Makes logins, and gives them their roles."""

import secrets

from axes.utils import reset as forget_failures
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db import transaction
from rest_framework.authtoken.models import Token

from pixelproof.apps.console.access import ADJUDICATOR, ORGANISER
from pixelproof.errors import ConflictError, InputError

STAFF, NONE = "staff", "none"
ROLES = {
    ORGANISER: "Organiser: everything",
    ADJUDICATOR: "Adjudicator: rules on the cases of every study",
    STAFF: "Staff: the admin lists that its permissions name",
    NONE: "None: cannot log in",
}


@transaction.atomic
def create_login(
    *, name: str, role: str = ORGANISER, password: str | None = None, reset: bool = False
) -> tuple[str, str]:
    """Returns the password, generated unless given, and a new API token."""
    user = find_login(name=name) or User(username=name)
    if user.pk and not reset:
        raise ConflictError(
            f"{name} already has a login. Pass --reset for a new password and API token, or --role to change its role."
        )
    password = password or secrets.token_hex(10)
    user.is_active = True
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    user.save()
    set_role(user=user, role=role)
    forget_failures(username=user.username)
    Token.objects.filter(user=user).delete()
    return password, Token.objects.create(user=user).key


def find_login(*, name: str) -> User | None:
    return User.objects.filter(username=User.normalize_username(name)).first()


@transaction.atomic
def set_role(*, user: User, role: str) -> None:
    """Holds from the next request on, for open sessions and the API token too."""
    if role not in ROLES:
        raise InputError(f"The roles are {', '.join(ROLES)}; not {role!r}.")
    user.is_staff, user.is_superuser = role != NONE, role == ORGANISER
    user.save(update_fields=["is_staff", "is_superuser"])
    if role == ADJUDICATOR:
        user.groups.add(Group.objects.get_or_create(name=ADJUDICATOR)[0])
    else:
        user.groups.remove(*user.groups.filter(name=ADJUDICATOR))


def usual_role(user: User | None) -> str:
    """Where none is named: an organiser's for a new login, while a new password promotes nobody."""
    return role_of(user) if user else ORGANISER


def role_of(user: User) -> str:
    """Whether or not the login is active."""
    if not user.is_staff:
        return NONE
    if user.is_superuser:
        return ORGANISER
    return ADJUDICATOR if any(group.name == ADJUDICATOR for group in user.groups.all()) else STAFF
