"""Every stated limit. docs/security-and-limits.md lists them for users."""

MIB = 1024 * 1024

AGENT_FILE_BYTES = 5 * MIB
DOCUMENT_DEPTH = 100
DOCUMENT_VALUES = 500_000
"""Counted with YAML aliases expanded."""
SCOPE_DEPTH = 16
LIST_PIN_INDEX = 10_000

VALUE_BYTES = 100 * MIB
FILE_BYTES = 100 * MIB
SCOPE_STEPS = 100_000
RUN_STEPS = 2_000_000
RUN_BYTES = 2048 * MIB
NODE_CONCURRENCY = 64
LOOP_CONCURRENCY = 1000

TEMPLATE_CHARACTERS = 5_000_000
TEMPLATE_SECONDS = 2.0
TEMPLATE_ITEM_SECONDS = 0.0001
"""Added for each item when one expression runs over a list."""
TEMPLATE_WORKING_CHARACTERS = 200_000_000
"""All that a template makes along the way, kept or not."""
TEMPLATE_SOURCE_CHARACTERS = 1_000_000
TEMPLATE_TOKENS = 20_000
LIST_ITEMS = 1_000_000
"""In a list that a template or `list.range` makes."""
NUMBER_DIGITS = 1000
REGEX_SECONDS = 1.0
REGEX_CHARACTERS = 100_000
"""Of a pattern, with its required repeats written out."""

RESPONSE_BYTES = 50 * MIB
REDIRECTS = 10
HTTP_CONNECTIONS = 1000
TABLE_CELLS = 10_000_000

MODEL_JSON_ATTEMPTS = 3
SUMMARY_CALLS = 200
CHAT_TURNS = 100

REQUEST_BYTES = 20 * MIB
"""Of any request to the server but an upload."""
PAGE_ITEMS = 200
