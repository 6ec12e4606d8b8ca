"""Constants, placeholders, identities and branches."""
