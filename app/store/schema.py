"""The tables. A change here needs a migration in migrations/versions."""

from datetime import UTC, datetime

from sqlalchemy import Column, DateTime, ForeignKey, LargeBinary, MetaData, String, Table, Text, func

metadata = MetaData()


def _created() -> Column[datetime]:
    """In UTC, and finer than SQLite's seconds, since it shows whether a registration came before an upload."""
    return Column(
        "created",
        DateTime,
        nullable=False,
        server_default=func.now(),
        default=lambda: datetime.now(UTC).replace(tzinfo=None),
    )


datasets = Table(
    "datasets",
    metadata,
    Column("id", String(32), primary_key=True),
    _created(),
    Column("description", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

# An analysis that is still running has neither a record nor an error. Once set, they never change.
analyses = Table(
    "analyses",
    metadata,
    Column("id", String(32), primary_key=True),
    _created(),
    Column("record", Text),
    Column("error", Text),
)

workspaces = Table(
    "workspaces",
    metadata,
    Column("id", String(32), primary_key=True),
    _created(),
    Column("kind", String(32), nullable=False),
    Column("dataset", String(32), ForeignKey("datasets.id")),
    Column("based_on", String(32), ForeignKey("analyses.id")),
    Column("form", Text, nullable=False),
    Column("record", Text),
    Column("run", Text),
)
