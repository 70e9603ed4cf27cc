from gateway.cli.declarations.common import group

cli = group()
