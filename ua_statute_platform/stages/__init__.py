"""What each asset builds, and from what. Modules here import their heavy libraries only when they build."""
