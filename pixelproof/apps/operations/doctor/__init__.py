"""What `pixelproof doctor` looks at. Importing this package starts no Django, as the settings may be at fault."""
