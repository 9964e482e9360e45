"""The OpenFeature provider over the flags table. The targeting key is a user's id."""

import functools
import threading
from typing import Any, NoReturn

from openfeature import api
from openfeature.client import OpenFeatureClient
from openfeature.evaluation_context import EvaluationContext
from openfeature.exception import FlagNotFoundError, TypeMismatchError
from openfeature.flag_evaluation import FlagResolutionDetails, Reason
from openfeature.provider import AbstractProvider, Metadata

from treadle.store.database import Database
from treadle.store.flags import flags_in_force

_registering = threading.Lock()


class DatabaseProvider(AbstractProvider):
    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database

    def get_metadata(self) -> Metadata:
        return Metadata("treadle")

    def resolve_boolean_details(
        self, flag_key: str, default_value: bool, evaluation_context: EvaluationContext | None = None
    ) -> FlagResolutionDetails[bool]:
        user_id = evaluation_context.targeting_key if evaluation_context else None
        with self._database.read() as connection:
            flag = flags_in_force(connection, user_id, flag_key).get(flag_key)
        if flag is None:
            raise FlagNotFoundError(f"The flag '{flag_key}' is not set.")
        return FlagResolutionDetails(flag.enabled, reason=Reason.TARGETING_MATCH if flag.user_id else Reason.STATIC)

    def _not_boolean(self, flag_key: str, default_value: Any, evaluation_context: Any = None) -> NoReturn:
        raise TypeMismatchError("Flags are on or off.")

    resolve_string_details = resolve_integer_details = resolve_float_details = resolve_object_details = _not_boolean


def client_for(database: Database) -> OpenFeatureClient:
    with _registering:
        return _register(database)


@functools.cache
def _register(database: Database) -> OpenFeatureClient:
    """A domain of its own, which leaves the default provider to a program that embeds Treadle."""
    domain = f"treadle-{id(database)}"
    api.set_provider_and_wait(DatabaseProvider(database), domain)
    return api.get_client(domain)
