from gateway.cli.declarations.common import AsJson, group

cli = group()


@cli.command("move-to-postgres")
def move_to_postgres(as_json: AsJson = False) -> None:
    """Copy the SQLite database into the empty one at FOOTNOTES_DATABASE_URL, and verify the copy."""
    from gateway.cli.actions import moving

    moving.move_to_postgres(as_json=as_json)
