"""The subcommands of `cogmodel`. Each imports what it needs only when it runs."""
