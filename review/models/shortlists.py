from django.db import models

from review.models.studies import Study


class Shortlist(models.Model):
    """What a targeted study could come to ask, with the evidence on it. A round reads this, and not the dataset."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="shortlist")
    last_response = models.BigIntegerField()  # the id of the newest model response that it allows for
    size = models.PositiveIntegerField()  # how many worlds or instances it holds
    whole = models.BooleanField()  # false if more could be asked than it holds
    audited = models.PositiveIntegerField(default=0)  # how many answers the study had when it last settled
    contents = models.JSONField()  # its form is known only to the hunt that made it

    def __str__(self) -> str:
        return f"Shortlist of {self.study}"
