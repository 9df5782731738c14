"""Sizes past which a project's files are refused. Each is well above real use; docs/limits.md states them."""

MIB = 1024 * 1024

TEXT_BYTES = 8 * MIB
SETTINGS_BYTES = 64 * MIB  # ~/.claude.json keeps history as well
SETTINGS_DEPTH = 100  # what walks settings recurses
FRONT_MATTER_CHARS = 64 * 1024
FRONT_MATTER_COLLECTIONS = 2_000  # libyaml recurses on the C stack
IMPORTS = 5_000  # `@` signs followed from one top file
IMPORTED_CHARS = 16 * MIB
AT_SIGNS = 100_000  # in one file, code included
TEXT_LINES = 200_000  # parsing costs by the line, not by the byte
PLAN_STEPS = 100
GLOB_EXPANSIONS = 1_000
GLOB_STARS = 8  # in one path segment; matching time is exponential in them
TREE_ENTRIES = 1_000_000
LISTED_FOLDERS = 20_000  # below one folder of rules or skills
MESSAGE_BYTES = 128 * MIB  # of the protocol; a million tokens are about 4 MiB
LOCK_SECONDS = 60  # for another Tare to finish writing
MCP_SECONDS = 30  # for a server to start and list its tools; a first `npx` run downloads its package
COMMITS = 50_000  # that added or deleted a file, looked through for what a project once had
FILE_VERSIONS = 1_000  # of a package.json or Makefile
