"""What the cache rules share: turning exposures and losses into findings."""
