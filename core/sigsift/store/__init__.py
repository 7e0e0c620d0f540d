"""The workspace: a SQLite database and array files in one folder. The only place with SQL."""
