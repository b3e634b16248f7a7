"""The tables. A change here needs a migration in migrations/versions."""

from sqlalchemy import Column, DateTime, ForeignKey, LargeBinary, MetaData, String, Table, Text, func

metadata = MetaData()

datasets = Table(
    "datasets",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("created", DateTime, nullable=False, server_default=func.now()),
    Column("description", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

# An analysis that is still running has neither a record nor an error. Once set, they never change.
analyses = Table(
    "analyses",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("created", DateTime, nullable=False, server_default=func.now()),
    Column("record", Text),
    Column("error", Text),
)

workspaces = Table(
    "workspaces",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("created", DateTime, nullable=False, server_default=func.now()),
    Column("kind", String(32), nullable=False),
    Column("dataset", String(32), ForeignKey("datasets.id")),
    Column("based_on", String(32), ForeignKey("analyses.id")),
    Column("form", Text, nullable=False),
    Column("record", Text),
)
