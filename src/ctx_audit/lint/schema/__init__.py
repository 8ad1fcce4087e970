"""What the schema rules share."""
