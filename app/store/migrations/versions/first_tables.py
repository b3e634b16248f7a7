"""Datasets, analyses and workspaces."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _table(name: str, *columns: sa.Column[Any]) -> None:
    created = sa.Column("created", sa.DateTime, nullable=False, server_default=sa.func.now())
    op.create_table(name, sa.Column("id", sa.String(32), primary_key=True), created, *columns)


def upgrade() -> None:
    _table(
        "datasets",
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    _table("analyses", sa.Column("record", sa.Text), sa.Column("error", sa.Text))
    _table(
        "workspaces",
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("dataset", sa.String(32), sa.ForeignKey("datasets.id")),
        sa.Column("based_on", sa.String(32), sa.ForeignKey("analyses.id")),
        sa.Column("form", sa.Text, nullable=False),
        sa.Column("record", sa.Text),
        sa.Column("run", sa.Text),
    )
