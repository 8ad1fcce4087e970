"""Files that hold prompts."""
