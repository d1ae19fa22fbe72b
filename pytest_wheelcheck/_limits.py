"""Limits on input, well above real wheels. docs/how-rules-decide.md lists them."""

MEMBERS = 500_000
UNPACKED_SIZE = 32 * 2**30
METADATA_SIZE = 16 * 2**20
RECORD_SIZE = 128 * 2**20
READ_SIZE = 512 * 2**20
SOURCE_SIZE = 32 * 2**20
PYTHON_TOKENS = 1_000_000
LOG_SIZE = 256 * 2**20
DATA_NESTING = 200
GLOB_EXPANSION = 1_000
GLOB_WILDCARDS = 12
