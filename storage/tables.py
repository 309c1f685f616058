"""The tables and statements of the log, in SQLAlchemy Core. `python -m fakecp.storage.tables` compiles them.

The server runs the compiled text of `statements.json`. Importing SQLAlchemy would take a third of its start and a
quarter of its idle memory, and SQLAlchemy's handling of a statement costs more than an insert does.
"""

import json
from pathlib import Path

import sqlalchemy
from sqlalchemy import Column, Integer, LargeBinary, Table, Text, bindparam, func, literal_column, select
from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateTable

COMPILED = Path(__file__).with_name("statements.json")

TABLES = sqlalchemy.MetaData()
REVISIONS = Table(
    "revisions",
    TABLES,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("namespace", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("deleted", Integer, nullable=False),
    Column("previous", Integer),  # The row that this one supersedes.
    Column("value", LargeBinary, nullable=False),  # JSON. For a deletion, the last state.
    sqlite_autoincrement=True,  # Without it, compaction would let ids repeat.
)
SETTINGS = Table("settings", TABLES, Column("name", Text, primary_key=True), Column("value", Text, nullable=False))


def statements() -> dict[str, sqlalchemy.ClauseElement]:
    """Parameters are positional, in the order in which they stand here."""
    older = REVISIONS.alias("old")
    new, old, zero = REVISIONS.c, older.c, literal_column("0", Integer)
    sequences = sqlalchemy.table("sqlite_sequence", sqlalchemy.column("name"), sqlalchemy.column("seq")).c
    is_superseded = old.id == new.previous
    since, up_to = bindparam("since", type_=Integer), bindparam("up_to", type_=Integer)
    changes = select(REVISIONS, old.value).outerjoin(older, is_superseded).order_by(new.id)
    return {
        "create_revisions": CreateTable(REVISIONS),
        "create_settings": CreateTable(SETTINGS),
        "count_unreadable": select(func.count()).where(func.json_valid(sqlalchemy.cast(new.value, Text)) == zero),
        "last_id": select(sequences.seq).where(sequences.name == bindparam("table")),
        "append": REVISIONS.insert(),
        "value": select(new.value).where(new.id == bindparam("id")),
        "live_rows": select(REVISIONS).where(
            new.deleted == zero, new.id.not_in(select(old.previous).where(old.previous.is_not(None)))
        ),
        "rows_after": changes.where(new.id > since, new.collection == bindparam("collection")),
        "all_rows_after": changes.where(new.id > since),
        "rows_of": changes.where(*(new[column] == bindparam(column) for column in ("collection", "namespace", "name"))),
        "superseded_sizes": select(new.id, func.length(old.value) + new.deleted * func.length(new.value))
        .where(is_superseded)
        .order_by(new.id),
        "drop_superseded": REVISIONS.delete().where(
            new.id.in_(select(old.previous).where(old.id > since, old.id <= up_to))
        ),
        "drop_deletions": REVISIONS.delete().where(new.deleted != zero, new.id > since, new.id <= up_to),
        "setting": select(SETTINGS.c.value).where(SETTINGS.c.name == bindparam("name")),
        "set_setting": SETTINGS.insert().prefix_with("OR REPLACE"),
    }


def compiled() -> str:
    texts = {name: " ".join(str(each.compile(dialect=sqlite.dialect())).split()) for name, each in statements().items()}
    return json.dumps(texts, indent=1) + "\n"


if __name__ == "__main__":
    COMPILED.write_text(compiled())
