"""What the commands, the admin and the API call."""
