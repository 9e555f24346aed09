"""The response table, which the lab program writes and the report reads. One row per answer."""

REQUIRED_COLUMNS = ("participant", "phrase", "picture", "response")
OPTIONAL_COLUMNS = ("rt", "group", "session", "phase", "simulated")

VERDICTS = ("yes", "no")
"""The responses of the verification task."""
DEFAULT_GROUP = "human"
TEST_PHASE = "test"
"""In a table with a `phase` column, only these rows are analysed."""

SESSION_FORMAT_VERSION = 1
COMPLETE = "complete"
"""The `status` of a finished session, in the JSON file beside its table."""
