"""Finding, loading, configuring and calling plugins."""
