"""What each provider counts, charges, caches and refuses."""
