"""Keep what a user saved or decided while files change, go, move and come back."""
