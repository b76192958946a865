"""What the apps stand on: the store, locks, scratch folders, and large reads and writes of the database."""
