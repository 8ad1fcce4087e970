"""What a prompt cache keeps, and what breaks it."""
