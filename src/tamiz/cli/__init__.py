"""The `tamiz` command: one thin module per subcommand."""
