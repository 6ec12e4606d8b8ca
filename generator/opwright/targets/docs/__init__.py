"""The reference: a Markdown page for each op and each category."""
