"""Keeps PostgreSQL from a ruinous plan. Where it takes many rows for one, it repeats a subquery for each of them."""

import json
from collections.abc import Collection
from typing import Any

from django.db import connection
from django.db.models import F, Lookup, Model, Q, QuerySet

_MANY_ROWS = 1000  # with fewer, even the worst plan is quick


def one_of(field: str, values: Collection[int] | Collection[str]) -> Q:
    """As `field__in`, for any number of values. Unlike a subquery, it takes linear time under every plan.

    Give a column only one such list: PostgreSQL before 17 would try every pair of values.
    """
    return Q(_OneOf(F(field), list(values))) if values else Q(pk__in=())


class _OneOf(Lookup):
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        column, params = self.process_lhs(compiler, connection)
        values = json.dumps(self.rhs, ensure_ascii=False)
        return f"{column} IN (SELECT value FROM JSON_EACH(%s))", (*params, values)

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        # It hashes the array only if that has the column's own type.
        column, params = self.process_lhs(compiler, connection)
        kind = self.lhs.output_field.cast_db_type(connection) if isinstance(self.rhs[0], int) else "text"
        return f"{column} = ANY(%s::{kind}[])", (*params, self.rhs)


def either(rows: QuerySet[Any], first: Q, second: Q) -> Q:
    """Of two conditions that each follow an index. SQLite has no statistics, and would prefer another one."""
    if connection.vendor == "sqlite":
        return Q(pk__in=rows.filter(first).values("pk").union(rows.filter(second).values("pk")))
    return first | second


def refresh_statistics(model: type[Model], *, written: int) -> None:
    """After a large write. Autovacuum comes a minute late, never sees into a transaction, and ignores a small share."""
    if connection.vendor == "postgresql" and written >= _MANY_ROWS:
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(model._meta.db_table)}")
