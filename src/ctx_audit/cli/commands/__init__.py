"""One module per command, each with a function `command`. `--help` imports them all, so each imports lazily."""
