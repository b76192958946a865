"""The fragment that shows one instance's mask, and measures it on request."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.patterns import stored_mask
from pixelproof.apps.catalog.services.queueing import mask_job, queue_mask
from pixelproof.apps.console.access import organiser_page


@organiser_page
def instance_mask(request: HttpRequest, pk: int) -> HttpResponse:
    return mask_fragment(request, get_object_or_404(Instance.objects.exclude(version=None), pk=pk))


def mask_fragment(request: HttpRequest, instance: Instance) -> HttpResponse:
    # The job is read first: one that ends between the two reads has stored its mask.
    job = mask_job(instance=instance)
    mask = stored_mask(instance=instance)
    if request.method == "POST" and not mask:
        job = queue_mask(instance=instance)
    return render(
        request, "catalog/instance_mask.html#state", {"instance": instance, "mask": mask, "job": job}
    )
