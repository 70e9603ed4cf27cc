"""A project groups libraries, settings and the memory of its past reports. See docs/projects.md."""
