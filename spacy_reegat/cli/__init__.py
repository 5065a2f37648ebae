"""The `reegat` command. Each subcommand only parses its arguments and calls the library."""
