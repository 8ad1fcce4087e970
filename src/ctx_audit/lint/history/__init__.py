"""What the history rules share: where each block was sent, what that cost, and which of it was waste."""
