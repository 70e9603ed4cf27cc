"""The settings, keys and instructions that admins store over the file's. See docs/configuration.md."""
