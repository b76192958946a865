"""Queries that are compiled once, for the few that every review runs.

Building a query's SQL costs the ORM far more than running it costs the database: about two thirds of a
review's CPU time. Queries are still written as querysets, so they follow the models and suit either database.
`review.queries` holds them all.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import count, islice
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, JSONField, Model, QuerySet
from django.db.models.base import ModelState

from pixelproof.infrastructure.batches import insert_batch

_Model = TypeVar("_Model", bound=Model)
_Rows = list[tuple[Any, ...]]
_Outcome = Any  # the driver's cursor, for its `rowcount` and `lastrowid`
_STATEMENTS: WeakKeyDictionary[object, dict[object, str]] = WeakKeyDictionary()  # of each open connection
_AS_THEY_ARE = {bool, int, float, str}  # the database takes these unconverted, unless the field is JSON
_ROWS_AT_ONCE = 500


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
        self.queryset = build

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
        rows = [list(row) for row in _execute(connection, sql, bound)[0]]
        for row in rows:
            for at, convert, column in converters:
                if row[at] is not None:
                    row[at] = convert(row[at], column, connection)
        return rows

    @cached_property
    def _compiled(self) -> tuple[str, Sequence[Any], list[tuple[int, Any, Any]]]:
        compiler: Any = self.queryset().query.get_compiler(DEFAULT_DB_ALIAS)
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
        self.select = Select(lambda: narrow(model._base_manager.order_by()).values_list(*columns))

    def __call__(self, **values: Any) -> list[_Model]:
        return [self._assemble(row) for row in self.select(**values)]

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
    """Sets the fields on the row and in the database, unless its stored state is none of `if_state`.

    Values are plain, as for `save`. An expression such as `F("count") + 1` is refused.
    """
    sql, columns = _update_sql(type(row), tuple(fields), len(if_state))
    connection = connections[DEFAULT_DB_ALIAS]
    params = [*_prepare(connection, columns, fields.values()), row.pk, *if_state]
    if changed := bool(_execute(connection, sql, params)[1].rowcount):
        for name, value in fields.items():
            setattr(row, name, value)
    return changed


def insert(row: _Model) -> _Model:
    sql, marks, columns = _insert_sql(row._meta.concrete_model)
    connection = connections[DEFAULT_DB_ALIAS]
    params = _prepare(connection, columns, [getattr(row, field.attname) for field in columns])
    if connection.vendor == "sqlite":  # it has RETURNING only from 3.35
        row.pk = _execute(connection, f"{sql} {marks}", params)[1].lastrowid
    else:
        ((row.pk,),) = _execute(connection, f"{sql} {marks} RETURNING id", params)[0]
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def insert_many(model: type[Model], rows: Iterable[Mapping[str, Any]], **same: Any) -> None:
    """Several times as fast as `bulk_create`, so it holds SQLite's write lock for less long.

    All rows name the same fields, and a foreign key as `study_id`. Each other field gets its value in `same`,
    or else its default, which is worked out once for all the rows.
    """
    rows = iter(rows)
    *_, columns = _insert_sql(model)
    connection = connections[DEFAULT_DB_ALIAS]
    places = {field.attname: at for at, field in enumerate(columns)}
    shared = _prepare(connection, columns, [field.get_default() for field in columns])
    for name, value in same.items():
        (shared[places[name]],) = _prepare(connection, [columns[places[name]]], [value])
    while chunk := list(islice(rows, _ROWS_AT_ONCE)):
        table = [[value] * len(chunk) for value in shared]
        for name in chunk[0]:
            field = columns[places[name]]
            table[places[name]] = _prepare(connection, [field] * len(chunk), [row[name] for row in chunk])
        insert_batch(model, [field.column for field in columns], zip(*table, strict=True), "")


def execute(sql: str, params: Sequence[Any]) -> int:
    """Runs a fixed statement with plain values, and says how many rows it changed."""
    return int(_execute(connections[DEFAULT_DB_ALIAS], sql, params)[1].rowcount)


@cache
def _update_sql(model: Any, names: tuple[str, ...], states: int) -> tuple[str, list[Any]]:
    columns = [model._meta.get_field(name) for name in names]
    assignments = ", ".join(f'"{field.column}" = %s' for field in columns)
    condition = f" AND state IN ({', '.join(['%s'] * states)})" if states else ""
    return f"UPDATE {model._meta.db_table} SET {assignments} WHERE id = %s{condition}", columns


@cache
def _insert_sql(model: Any) -> tuple[str, str, list[Any]]:
    columns = [field for field in model._meta.concrete_fields if not field.primary_key]
    names, marks = ", ".join(f'"{field.column}"' for field in columns), ", ".join(["%s"] * len(columns))
    return f"INSERT INTO {model._meta.db_table} ({names}) VALUES", f"({marks})", columns


def _prepare(connection: Any, columns: Sequence[Any], values: Iterable[Any]) -> list[Any]:
    return [
        value
        if value is None or (type(value) in _AS_THEY_ARE and not isinstance(field, JSONField))
        else _converted(connection, field, value)
        for field, value in zip(columns, values, strict=True)
    ]


def _converted(connection: Any, field: Any, value: Any) -> Any:
    if hasattr(value, "resolve_expression"):
        raise TypeError(f"{field} is given an expression. Use the ORM for that.")
    return field.get_db_prep_save(value.pk if isinstance(value, Model) else value, connection)


def _planned_once(
    connection: Any, query: Select, sql: str, params: Sequence[Any]
) -> tuple[str, Sequence[Any]]:
    """Planning these queries costs PostgreSQL three times as much as running them, and psycopg2 keeps no plan.

    Constants go into the statement, or its plan could not use a partial index.
    """
    # A statement lives in one connection, so replace a dead one now, and not when the cursor is made.
    connection.close_if_health_check_failed()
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


def _execute(connection: Any, sql: str, params: Sequence[Any]) -> tuple[_Rows, _Outcome]:
    """Django's SQLite cursor rewrites a query's placeholders on every run, which costs about as much as the run."""
    watched = connection.queries_logged or connection.execute_wrappers
    with connection.wrap_database_errors:
        if connection.vendor == "sqlite" and connection.connection and not watched:
            connection.validate_no_broken_transaction()
            done = connection.connection.execute(_with_question_marks(sql), params)
            return done.fetchall(), done
        with connection.cursor() as cursor:
            cursor.execute(sql, params)
            done = cursor.cursor
            return done.fetchall() if done.description else [], done


@cache
def _with_question_marks(sql: str) -> str:
    return sql % (("?",) * sql.count("%s"))
