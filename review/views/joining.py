"""The open link."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from pixelproof.errors import ConflictError, InputError
from review import blind
from review.models import Study
from review.models.studies import new_token
from review.services import joining
from review.views.guard import refusal

COOKIE = "pixelproof_participant"
YEAR = 365 * 24 * 3600


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    if not (study := Study.objects.filter(join_token=token, max_participants__gt=0).first()):
        return refusal(request, "This link is incomplete or has been withdrawn.")
    remembered = request.COOKIES.get(COOKIE, "")
    remembered = remembered if remembered.isalnum() else ""
    try:
        ids = (request.GET.get(name, "") for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"))
        prolific = joining.ProlificIds(*ids)
        if request.method == "POST":
            consents = "consent" in request.POST
            reviewer = joining.join(
                study=study,
                consents=consents,
                ticket=request.POST.get("ticket", ""),
                prolific=prolific,
                remembered_token=remembered,
            )
        elif known := joining.returning(study=study, prolific=prolific, remembered_token=remembered):
            reviewer = known
        else:
            joining.check_room(study=study)
            return render(
                request,
                "review/join.html",
                {"brief": blind.brief(study), "consent": study.consent_text, "ticket": new_token()},
            )
    except InputError as error:
        return refusal(request, str(error), status=409 if isinstance(error, ConflictError) else 400)
    response = redirect(reviewer.invite_path)
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(
        COOKIE, reviewer.token, YEAR, path=request.path, secure=secure, httponly=True, samesite="Lax"
    )
    return response
