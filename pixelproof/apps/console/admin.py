"""Logins in the admin: one role in place of Django's two switches."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminUserCreationForm, UserChangeForm
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest

from pixelproof.apps.console import logins
from pixelproof.apps.console.access import ADJUDICATOR, ORGANISER
from pixelproof.apps.console.guard import GuardedAdmin


def _role_field() -> forms.ChoiceField:
    return forms.ChoiceField(choices=logins.ROLES, initial=ADJUDICATOR)


class NewLoginForm(AdminUserCreationForm):  # type: ignore[type-arg]
    role = _role_field()


class LoginForm(UserChangeForm):  # type: ignore[type-arg]
    role = _role_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = logins.role_of(self.instance)

    def clean(self) -> dict[str, Any] | None:
        stays = self.cleaned_data.get("role") == ORGANISER and self.cleaned_data.get("is_active")
        organisers = User.objects.filter(is_active=True, is_staff=True, is_superuser=True)
        if not stays and list(organisers[:2]) == [self.instance]:
            raise forms.ValidationError("This is the last organiser. Make another one first.")
        return super().clean()


admin.site.unregister([User, Group])


@admin.register(Group)
class GroupAdmin(GuardedAdmin, auth_admin.GroupAdmin):
    pass


@admin.register(User)
class LoginAdmin(GuardedAdmin, auth_admin.UserAdmin):  # type: ignore[type-arg]
    form, add_form = LoginForm, NewLoginForm
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["is_active"]
    readonly_fields = ["last_login", "date_joined"]
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2", "role")}),)
    fieldsets = [
        (None, {"fields": ["username", "password", "role", "is_active"]}),
        ("Person", {"fields": ["first_name", "last_name", "email", "last_login", "date_joined"]}),
        ("Further permissions", {"fields": ["groups", "user_permissions"], "classes": ["collapse"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.prefetch_related("groups").order_by("username")

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """A login is made inactive instead: rulings and the studies' logs name it, and it may be the last."""
        return False

    def role(self, user: User) -> str:
        return logins.role_of(user)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)  # it sets the groups, so it comes first
        logins.set_role(user=form.instance, role=form.cleaned_data["role"])
