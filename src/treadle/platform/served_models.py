"""On a server, users must not make the process open a path or start a download by naming a model."""

from collections.abc import Collection, Mapping

from treadle.sdk.errors import Refused
from treadle.services.models import STARTER_MODEL, ModelService
from treadle.services.models.providers import ModelName


class ServedModels(ModelService):
    def __init__(self, env: Mapping[str, str], local_models: Collection[str]) -> None:
        super().__init__(env)
        self._allowed = dict.fromkeys(ModelName.parse(each) for each in (STARTER_MODEL, self.default(), *local_models))
        self.local_models = [str(each) for each in self._allowed if each.provider.name == "local"]

    def check(self, model: str, *, has_key: bool = False) -> None:
        self._refuse_unlisted(model)
        super().check(model, has_key=has_key)

    async def context_window(self, model: str) -> int:
        self._refuse_unlisted(model)
        return await super().context_window(model)

    def _refuse_unlisted(self, model: str) -> None:
        named = ModelName.parse(model)
        if named.provider.name == "local" and named not in self._allowed:
            raise Refused(
                f"This server does not offer {named}. Its operator can add it to TREADLE_LOCAL_MODELS.", permanent=True
            )
