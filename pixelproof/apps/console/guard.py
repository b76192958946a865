"""The guard on every form of the admin: a repeated one is carried out once, and a stale one is refused."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from functools import wraps
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.html import format_html
from django.utils.text import Truncator

from pixelproof.apps.console.models import Submission
from pixelproof.errors import ConflictError, first_few
from pixelproof.infrastructure.locks import named_lock

_REMEMBERED = timedelta(days=1)
_TICKET = "csrfmiddlewaretoken"  # Django masks it anew for each page that it draws, so it names that page


def once(view: Callable[..., Any]) -> Callable[..., Any]:
    """A form that was carried out, which ends in a redirect, gets the same reply if it is sent again.

    The admin site puts this around all its views. Each view takes one form at a time.
    """

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if request.method != "POST" or _TICKET not in request.POST:
            return view(request, *args, **kwargs)
        key = _fingerprint(request)
        with named_lock(f"form {request.resolver_match and request.resolver_match.route}"):
            if not (done := Submission.objects.filter(key=key).first()):
                reply = view(request, *args, **kwargs)
                # What only prepares the session, as a study's preview does, may well be asked for twice.
                if not isinstance(reply, HttpResponseRedirect) or request.session.modified:
                    return reply
                Submission.objects.filter(at__lt=timezone.now() - _REMEMBERED).delete()
                said = list(messages.get_messages(request))
                done = Submission.objects.create(key=key, location=reply.url, messages=said)
        # A browser drops the first reply of a double click, perhaps with its messages.
        waiting = [each for each in messages.get_messages(request) if each not in done.messages]
        for message in (*waiting, *done.messages):
            messages.add_message(request, message.level, message.message)
        return HttpResponseRedirect(done.location)

    return guarded


def _fingerprint(request: HttpRequest) -> str:
    """Salted, since a form may hold a password."""
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for block in upload.chunks():
                digest.update(block)
            files.append((name, digest.hexdigest()))
            upload.seek(0)
    sent = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
    return salted_hmac("submission", sent, algorithm="sha256").hexdigest()


class Guard:
    """What a page saw. Put `{{ guard }}` inside its form, and write inside `with guard.unchanged():`.

    `read` gives what is stored now, under names and in words that people understand, since a refusal quotes them.
    """

    def __init__(self, sent: Mapping[str, Any], read: Callable[[], Mapping[str, Any]]) -> None:
        self._read = read
        try:
            self.saw: dict[str, Any] = dict(json.loads(sent["seen"])) if "seen" in sent else self._now()
        except (ValueError, TypeError, RecursionError):
            self.saw = {}
        # A page that comes back for a typing error carries the same again. Only a refusal brings it up to date.
        self._carried = self.saw

    def __str__(self) -> str:
        return format_html('<input type="hidden" name="seen" value="{}">', json.dumps(self._carried))

    @contextmanager
    def unchanged(self, lock: QuerySet[Any] | None = None) -> Iterator[None]:
        """One transaction, in which nobody else can write the rows of `lock`."""
        with transaction.atomic():
            if lock is not None:
                list(lock.select_for_update(no_key=True, of=["self"]).values_list("pk"))
            self.check()
            yield

    def check(self) -> None:
        self._carried = now = self._now()
        changes = [
            f"{name} is now {_quoted(now.get(name))}"
            for name in now | self.saw
            if now.get(name) != self.saw.get(name)
        ]
        if changes:
            raise ConflictError(
                f"Nothing was saved, because this changed after you opened the page: "
                f"{'; '.join(first_few(changes))}. Look again, and send it again if it still holds."
            )

    def _now(self) -> dict[str, Any]:
        return dict(json.loads(json.dumps(self._read(), default=str)))


def _quoted(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "empty" if value in (None, "", [], {}) else f"“{Truncator(str(value)).chars(300)}”"


class GuardedForm(forms.BaseForm):
    """For a form whose initial values are what is stored. Put `{{ form.guard }}` inside it.

    When it is refused as stale, the fields that were left alone take the other person's values.
    """

    _guard: Guard | None = None

    @property
    def guard(self) -> Guard:
        if self._guard is None:
            self._guard = Guard(self.data, lambda: {str(each.label): _stored(each) for each in self._open()})
        return self._guard

    def full_clean(self) -> None:
        try:
            if self.is_bound:
                self.guard.check()
        except ConflictError as error:
            self._keep_only_what_was_typed()
            super().full_clean()
            self.add_error(None, forms.ValidationError(str(error), code="stale"))
        else:
            super().full_clean()

    def _open(self) -> list[forms.BoundField]:
        return [each for each in self if not each.field.disabled]

    def _keep_only_what_was_typed(self) -> None:
        self.data = sent = self.data.copy()  # type: ignore[attr-defined]
        for each in self._open():
            saw, typed = self.guard.saw.get(str(each.label)), each.data
            if isinstance(saw, str) and isinstance(typed, str):  # a browser rewrites line ends
                untouched = saw.strip().splitlines() == typed.strip().splitlines()
            else:
                untouched = not each.field.has_changed(saw, typed)
            if untouched:
                now = _stored(each)
                sent.setlist(each.html_name, now if isinstance(now, list) else [] if now is None else [now])


def _stored(field: forms.BoundField) -> Any:
    return field.field.prepare_value(field.initial)


class GuardedAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Guards Django's own page for changing a record."""

    change_form_template = "console/guarded_form.html"

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        return type(form.__name__, (GuardedForm, form), {}) if obj else form

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        record = super().get_object(request, object_id, from_field)
        if record is None or request.method != "POST" or not transaction.get_connection().in_atomic_block:
            return record
        return self.model._default_manager.select_for_update(no_key=True).filter(pk=record.pk).first()
