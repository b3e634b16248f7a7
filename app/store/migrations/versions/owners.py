"""Owners, expiry, runs that several processes share, stored plots, and collections."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "files",
        sa.Column("id", sa.String(32), sa.ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.execute("INSERT INTO files SELECT id, content FROM datasets")
    op.drop_column("datasets", "content")
    op.create_table(
        "collections",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("created", sa.DateTime, nullable=False, server_default=sa.func.now()),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("contents", sa.Text, nullable=False),
    )
    op.create_table(
        "renderings",
        sa.Column("analysis", sa.String(32), sa.ForeignKey("analyses.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("name", sa.String(100), primary_key=True),
        sa.Column("created", sa.DateTime, nullable=False, index=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    for table in ("datasets", "analyses", "workspaces", "collections"):
        op.add_column(table, sa.Column("owner", sa.String(64), index=True))
    op.add_column("datasets", sa.Column("expires", sa.DateTime, index=True))
    op.add_column("analyses", sa.Column("label", sa.Text))
    op.add_column("analyses", sa.Column("progress", sa.Float))
    op.add_column("analyses", sa.Column("heartbeat", sa.DateTime))
    for column in ("dataset", "based_on"):
        op.create_index(f"ix_workspaces_{column}", "workspaces", [column])
