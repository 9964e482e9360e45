"""Language models, hosted and local. No model library is imported until a model is priced or called."""

from treadle.services.models.providers import PROVIDERS, STARTER_MODEL, Provider
from treadle.services.models.service import ModelService

__all__ = ["PROVIDERS", "STARTER_MODEL", "ModelService", "Provider"]
