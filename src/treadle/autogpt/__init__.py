"""Everything that exists only because AutoGPT does it so: the importer, the dialect and the adapters."""

DIALECT = "autogpt"
ADAPTER_PREFIX = "autogpt."
PLACEHOLDER = "autogpt.placeholder"
