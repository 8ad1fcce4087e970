"""Records what a program really sends, by standing in for its provider."""
