from gateway.cli.declarations.common import AsJson, group

cli = group()


@cli.command("move-to-postgres")
def move_to_postgres(as_json: AsJson = False) -> None:
    """Copy the data from SQLite to PostgreSQL. FOOTNOTES_DATABASE_URL must name an empty database."""
    from gateway.cli.actions import moving

    moving.move_to_postgres(as_json=as_json)
