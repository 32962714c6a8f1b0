"""The database that a search's workers share. Its password goes into no message and no file."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from whyfor.core.errors import InputError, WhyforError
from whyfor.core.extras import require
from whyfor.core.files import home

#: Workers get the address through the environment, since a job's arguments are written to disk.
VARIABLE = "WHYFOR_STORAGE"
_HEARTBEAT_SECONDS = 20
_CONNECT_SECONDS = 10


@contextmanager
def handed_on(address: str | None) -> Iterator[None]:
    before = os.environ.get(VARIABLE)
    os.environ[VARIABLE] = address or before or ""
    try:
        yield
    finally:
        os.environ.pop(VARIABLE)
        os.environ.update({} if before is None else {VARIABLE: before})


def url() -> Any:
    """Return the address as SQLAlchemy's `URL`, which prints without its password."""
    require("optuna", "tune")
    import sqlalchemy

    if not (address := os.environ.get(VARIABLE)):
        home().mkdir(parents=True, exist_ok=True)
        return sqlalchemy.URL.create("sqlite", database=str(home() / "tune.sqlite"))
    try:
        found = sqlalchemy.make_url(address)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        found = None
    # After a bare @, the rest of a password would be taken for the host, and shown.
    garbled = found and found.username is not None and address.count("@") > 1
    if garbled or not found or found.database in (None, "", ":memory:"):
        raise InputError(
            "--storage takes mysql://user:password@host/database or sqlite:///file. "
            "In a password, write @ as %40."
        )
    if found.drivername in ("mysql", "mariadb"):
        return found.set(drivername=f"{found.drivername}+pymysql")
    return found


def name() -> str:
    return url().set(query={}).render_as_string(hide_password=True)


@contextmanager
def _quiet_optuna() -> Iterator[None]:
    from optuna.exceptions import ExperimentalWarning

    # Optuna's storage sets the level of Alembic's log itself.
    levels = {log: log.level for log in map(logging.getLogger, ("optuna", "alembic"))}
    logging.getLogger("optuna").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
            yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


@contextmanager
def opened(error: type[WhyforError] = WhyforError) -> Iterator[Any]:
    """Optuna's storage. A trial whose worker has died is started again by the next worker."""
    address = url()
    import optuna
    import sqlalchemy

    waits = {"timeout": 60} if address.get_backend_name() == "sqlite" else {}
    waits = waits or {"connect_timeout": _CONNECT_SECONDS}
    faults = (sqlalchemy.exc.SQLAlchemyError, optuna.exceptions.StorageInternalError)
    storage = None
    with _quiet_optuna():
        try:
            storage = optuna.storages.RDBStorage(
                address.render_as_string(hide_password=False),
                {"connect_args": waits},
                heartbeat_interval=_HEARTBEAT_SECONDS,
                heartbeat_stale_trial_callback=optuna.storages.RetryHeartbeatStaleTrialCallback(2),
            )
            yield storage
        except Exception as fault:
            # A driver refuses an option in the address with whatever error it likes.
            if storage and not isinstance(fault, faults):
                raise
            cause = fault.__cause__ or fault
            reason = str(getattr(cause, "orig", cause))
            for secret in filter(None, (address.password, *address.query.values())):
                reason = reason.replace(str(secret), "***")
            raise error(f"Cannot use the database {name()}: {reason}") from None
        finally:
            if storage:
                storage.engine.dispose()
