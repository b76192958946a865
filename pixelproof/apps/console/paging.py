"""Pages of a long list."""

from typing import Any

from django.core.paginator import Page, Paginator


class KeyPaginator(Paginator):  # type: ignore[type-arg]
    """Finds a page's keys first, so the database sorts and skips those, and joins and annotates only what is shown."""

    def page(self, number: int | str) -> "Page[Any]":
        rows: Any = self.object_list
        number = self.validate_number(number)
        keys = rows.values("pk")[(number - 1) * self.per_page : number * self.per_page]
        return Page(rows.filter(pk__in=keys), number, self)
