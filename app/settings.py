"""Settings. Each can be given as an environment variable: ODDSMITH_ and its name in capitals."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import BaseModel, Field

from oddsmith.engine.limits import CEILING, Limits

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
HOSTED_DAYS = 30


class Settings(BaseModel, frozen=True):
    data_dir: Path = Field(default_factory=lambda: user_data_path("oddsmith", appauthor=False))
    database_url: str | None = Field(default=None, pattern=r"^(postgres|postgresql|postgresql\+psycopg|sqlite)://")
    dask_scheduler: str | None = None
    workers: int = Field(default=min(os.cpu_count() or 1, 4), ge=1)
    drain_seconds: float = Field(default=20, ge=0)
    log_requests: bool = False

    public_url: str | None = Field(default=None, pattern=r"^https?://[\w.:\[\]-]+(/[\w.~-]+)*/?$")
    allowed_hosts: str = ""
    trusted_proxies: str = "127.0.0.1,::1"
    upload_days: float | None = Field(default=None, ge=0, le=36_500)

    upload_megabytes: Positive = Field(default=200, le=CEILING.table_bytes / 1e6)
    address_megabytes: Positive = 10_000
    arriving_megabytes: Positive = 1000
    storage_megabytes: Positive = 50_000
    requests_per_minute: int = Field(default=120_000, ge=1)
    queue_length: int = Field(default=1000, ge=1)
    time_limit: Positive = Field(default=60, le=10**6)
    job_megabytes: Positive = 4000
    most_parameters: int = Field(default=Limits.parameters, ge=1, le=CEILING.parameters)
    most_hypotheses: int = Field(default=Limits.hypotheses, ge=1, le=CEILING.hypotheses)
    most_constraints: int = Field(default=Limits.constraints, ge=1, le=CEILING.constraints)
    most_characters: int = Field(default=Limits.characters, ge=1, le=CEILING.characters)
    most_nesting: int = Field(default=Limits.nesting, ge=1, le=CEILING.nesting)
    most_simulations: int = Field(default=Limits.simulations, ge=100, le=CEILING.simulations)

    @classmethod
    def load(cls, **given: object) -> "Settings":
        """What is given, else the environment, else the default."""
        environment = {name: os.environ.get(f"ODDSMITH_{name.upper()}") or None for name in cls.model_fields}
        return cls.model_validate({k: v for source in (environment, given) for k, v in source.items() if v is not None})

    @property
    def limits(self) -> Limits:
        most = {each.name: getattr(self, f"most_{each.name}") for each in fields(Limits) if each.name != "table_bytes"}
        return Limits(**most, table_bytes=max(Limits.table_bytes, int(self.upload_megabytes * 1e6)))

    @property
    def prefix(self) -> str:
        """The path before all of the app's own, such as /oddsmith."""
        return urlsplit(self.public_url or "").path.rstrip("/")

    def days_kept(self, is_local: bool) -> float | None:
        """How long an upload stays. None is for ever."""
        if self.upload_days is None:
            return None if is_local else HOSTED_DAYS
        return self.upload_days or None
