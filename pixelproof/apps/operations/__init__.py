"""Running PixelProof for a team: the doctor, backup and restore."""
