"""Queries that are compiled once, for the few that every review runs.

Building a query's SQL costs the ORM far more than running it costs the database: about two thirds of a
review's CPU time. Queries are still written as querysets, so they follow the models and suit either database.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from itertools import count
from typing import Any, Generic, TypeVar, cast
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.base import ModelState

_Model = TypeVar("_Model", bound=Model)
_Rows = list[tuple[Any, ...]]
_STATEMENTS: WeakKeyDictionary[object, dict[object, str]] = WeakKeyDictionary()  # of each open connection
_AS_THEY_ARE = {type(None), bool, int, float, str}  # holds while no field that is written here is JSON


class Slot(Expression):
    """Stands in a filter for the value that is passed under this name."""

    def __init__(self, name: str, field: "type[Field[Any, Any]]") -> None:
        super().__init__(output_field=field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Select:
    """A `values_list` queryset with slots. It is built on first use, when the database is known."""

    def __init__(self, build: Callable[[], QuerySet[Any, Any]]) -> None:
        self._build = build

    def __call__(self, **values: Any) -> list[list[Any]]:
        sql, params, converters = self._compiled
        connection = connections[DEFAULT_DB_ALIAS]
        if connection.vendor == "postgresql":
            sql, params = _planned_once(connection, self, sql, params)
        bound = [
            each.output_field.get_db_prep_value(values[each.name], connection)
            if isinstance(each, Slot)
            else each
            for each in params
        ]
        rows = [list(row) for row in _execute(connection, sql, bound)]
        for row in rows:
            for at, convert, column in converters:
                if row[at] is not None:
                    row[at] = convert(row[at], column, connection)
        return rows

    @cached_property
    def _compiled(self) -> tuple[str, Sequence[Any], list[tuple[int, Any, Any]]]:
        compiler: Any = self._build().query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        converters = compiler.get_converters([column for column, _, _ in compiler.select])
        return (
            sql,
            params,
            [(at, each, column) for at, (chain, column) in converters.items() for each in chain],
        )


class Load(Generic[_Model]):
    """Whole rows as models, each with a chain of foreign keys that cannot be null already followed."""

    def __init__(
        self,
        model: type[_Model],
        narrow: Callable[[QuerySet[_Model]], QuerySet[_Model]],
        *,
        chain: Sequence[str] = (),
        defer: Sequence[str] = (),
    ) -> None:
        self._parts: list[tuple[str, Any, list[str]]] = []
        columns: list[str] = []
        current: Any = model
        for depth, link in enumerate(["", *chain]):
            current = current._meta.get_field(link).related_model if link else current
            names = [field.attname for field in current._meta.concrete_fields if field.name not in defer]
            columns += ["__".join([*chain[:depth], name]) for name in names]
            self._parts.append((link, current, names))
        self._select = Select(lambda: narrow(model._default_manager.order_by()).values_list(*columns))

    def __call__(self, **values: Any) -> list[_Model]:
        return [self._assemble(row) for row in self._select(**values)]

    def _assemble(self, row: list[Any]) -> Any:
        """Fills models as unpickling does: `Model.__init__` would send two signals and set each field alone."""
        made: list[Model] = []
        values = iter(row)
        for link, model, names in self._parts:
            state = ModelState()
            state.db, state.adding, state.fields_cache = DEFAULT_DB_ALIAS, False, {}
            made.append(model.__new__(model))
            vars(made[-1]).update(zip(names, values, strict=False), _state=state)
            if link:
                made[-2]._state.fields_cache[link] = made[-1]
        return made[0]


def update(row: Model, fields: Mapping[str, Any], *, if_state: Sequence[str] = ()) -> bool:
    """Sets the fields on the row and in the database, unless its stored state is none of `if_state`."""
    assignments = ", ".join(f'"{name}" = %s' for name in fields)
    condition = f" AND state IN ({', '.join(['%s'] * len(if_state))})" if if_state else ""
    sql = f"UPDATE {row._meta.db_table} SET {assignments} WHERE id = %s{condition}"
    connection = connections[DEFAULT_DB_ALIAS]
    params = [*_prepare(connection, row, fields), row.pk, *if_state]
    if changed := bool(_execute(connection, f"{sql} RETURNING id", params)):
        vars(row).update(fields)
    return changed


def insert(row: _Model) -> _Model:
    sql, names = _insert_sql(row._meta.concrete_model)
    connection = connections[DEFAULT_DB_ALIAS]
    ((row.pk,),) = _execute(
        connection, sql, _prepare(connection, row, {name: getattr(row, name) for name in names})
    )
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


@cache
def _insert_sql(model: Any) -> tuple[str, list[str]]:
    names = [field.attname for field in model._meta.concrete_fields if not field.primary_key]
    columns, slots = ", ".join(f'"{name}"' for name in names), ", ".join(["%s"] * len(names))
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({slots}) RETURNING id", names


def _prepare(connection: Any, row: Model, fields: Mapping[str, Any]) -> list[Any]:
    field = row._meta.get_field
    return [
        value if type(value) in _AS_THEY_ARE else field(name).get_db_prep_save(value, connection)  # type: ignore[union-attr]
        for name, value in fields.items()
    ]


def _planned_once(
    connection: Any, query: Select, sql: str, params: Sequence[Any]
) -> tuple[str, Sequence[Any]]:
    """Planning these queries costs PostgreSQL three times as much as running them, and psycopg2 keeps no plan.

    Constants go into the statement, or its plan could not use a partial index.
    """
    connection.ensure_connection()
    known = _STATEMENTS.setdefault(connection.connection, {})
    slots = [each for each in params if isinstance(each, Slot)]
    if query not in known:
        name, numbers = f"prepared_{len(known)}", count(1)
        marks = tuple(f"${next(numbers)}" if isinstance(each, Slot) else "%s" for each in params)
        with connection.cursor() as cursor:
            constants = [each for each in params if not isinstance(each, Slot)]
            cursor.execute(f"PREPARE {name} AS {sql % marks}", constants)
        known[query] = f"EXECUTE {name}({', '.join(['%s'] * len(slots))})"
    return known[query], slots


def _execute(connection: Any, sql: str, params: Sequence[Any]) -> _Rows:
    """Django's SQLite cursor rewrites a query's placeholders on every run, which costs about as much as the run."""
    watched = connection.queries_logged or connection.execute_wrappers
    with connection.wrap_database_errors:
        if connection.vendor == "sqlite" and connection.connection and not watched:
            connection.validate_no_broken_transaction()
            return cast(_Rows, connection.connection.execute(_with_question_marks(sql), params).fetchall())
        with connection.cursor() as cursor:
            cursor.execute(sql, params)
            return cast(_Rows, cursor.cursor.fetchall())


@cache
def _with_question_marks(sql: str) -> str:
    return sql % (("?",) * sql.count("%s"))
