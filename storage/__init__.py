"""The database, its migrations, and the tables that several packages share."""
