"""The tables. A change here needs a migration in migrations/versions."""

from datetime import UTC, datetime

from sqlalchemy import Column, DateTime, Float, ForeignKey, LargeBinary, MetaData, String, Table, Text, func
from sqlalchemy.schema import SchemaItem

metadata = MetaData()


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def _created() -> Column[datetime]:
    """In UTC, and finer than SQLite's seconds, since it shows whether a registration came before an upload."""
    return Column("created", DateTime, nullable=False, server_default=func.now(), default=now)


def _owned(name: str, *columns: SchemaItem) -> Table:
    """`owner` is the hash of a secret. What revision 0001 stored has none."""
    key, owner = Column("id", String(32), primary_key=True), Column("owner", String(64), index=True)
    return Table(name, metadata, key, _created(), owner, *columns)


datasets = _owned("datasets", Column("description", Text, nullable=False), Column("expires", DateTime, index=True))

# Apart from its dataset, because SQLite reads and rewrites a row as a whole.
files = Table(
    "files",
    metadata,
    Column("id", String(32), ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

# An analysis that is still running has neither a record nor an error. Once set, they never change.
analyses = _owned(
    "analyses",
    Column("record", Text),
    Column("error", Text),
    Column("label", Text),
    Column("progress", Float),
    Column("heartbeat", DateTime),
)

workspaces = _owned(
    "workspaces",
    Column("kind", String(32), nullable=False),
    Column("dataset", String(32), ForeignKey("datasets.id"), index=True),
    Column("based_on", String(32), ForeignKey("analyses.id"), index=True),
    Column("form", Text, nullable=False),
    Column("record", Text),
    Column("run", Text),
)

collections = _owned("collections", Column("label", Text, nullable=False), Column("contents", Text, nullable=False))

# A shared result's plots, which can be drawn again at any time.
renderings = Table(
    "renderings",
    metadata,
    Column("analysis", String(32), ForeignKey("analyses.id", ondelete="CASCADE"), primary_key=True),
    Column("name", String(100), primary_key=True),
    Column("created", DateTime, nullable=False, default=now, index=True),
    Column("content", LargeBinary, nullable=False),
)
