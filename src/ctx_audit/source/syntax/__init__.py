"""One small syntax tree, and the front ends that lower each language into it."""
