from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from pixelproof.agents.profiles import all_profiles, parse_profile
from pixelproof.errors import InputError


class Profile(models.Model):
    """A profile written in the admin. A campaign keeps its own copy, so editing this one changes no campaign."""

    slug = models.SlugField("id", max_length=100, unique=True, help_text="As a campaign file names it.")
    title = models.CharField(max_length=200)
    instructions = models.TextField(help_text="The kind of visual computation that a question must need.")
    questions = models.TextField("example questions", blank=True, help_text="One a line; five is usual.")
    avoid = models.TextField("scenes to reject", blank=True, help_text="One fault a line.")
    example_worlds = models.TextField(blank=True, help_text="Ids of built-in worlds, one a line.")

    LISTS = ("questions", "avoid", "example_worlds")

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.slug

    def as_table(self) -> dict[str, Any]:
        lists = {
            key: [line.strip() for line in getattr(self, key).splitlines() if line.strip()]
            for key in self.LISTS
        }
        return {"id": self.slug, "title": self.title, "instructions": self.instructions, **lists}

    def clean(self) -> None:
        self.slug = self.slug.lower()
        try:
            if self.slug in [profile.id for profile in all_profiles()]:
                raise InputError(f"There is already a profile called {self.slug}.")
            if self.slug and self.instructions:  # or their own fields report it
                parse_profile(self.as_table())
        except InputError as error:
            raise ValidationError(str(error)) from None
