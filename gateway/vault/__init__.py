"""A folder that gets each report as a Markdown note. See docs/exports.md."""
