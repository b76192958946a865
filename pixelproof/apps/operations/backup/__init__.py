"""One file that holds the database and the stored files, whichever database and storage they came from."""
