"""The catalogue's jobs. Importing a module registers its handlers."""
