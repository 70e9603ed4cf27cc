"""Each command's name, arguments and help. What it does is in `gateway.cli.actions`."""
