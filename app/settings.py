"""Settings. Each can be given as an environment variable: ODDSMITH_ and its name in capitals."""

import os
from pathlib import Path

from platformdirs import user_data_path
from pydantic import BaseModel, Field


class Settings(BaseModel, frozen=True):
    data_dir: Path = Field(default_factory=lambda: user_data_path("oddsmith", appauthor=False))
    workers: int = Field(default=min(os.cpu_count() or 1, 4), ge=1)
    time_limit: float = Field(default=60, gt=0)
    upload_megabytes: float = Field(default=200, gt=0)

    @classmethod
    def load(cls, **given: object) -> "Settings":
        """What is given, else the environment, else the default."""
        environment = {name: os.environ.get(f"ODDSMITH_{name.upper()}") for name in cls.model_fields}
        return cls.model_validate({k: v for source in (environment, given) for k, v in source.items() if v is not None})

    @property
    def database_url(self) -> str:
        return f"sqlite:///{self.data_dir.expanduser().resolve() / 'oddsmith.sqlite3'}"
