"""What the commands, the admin, the API and the jobs do with campaigns."""
