"""A module for each subcommand, with `run(arguments) -> exit status`, imported only when used."""
