"""The parts of `episode.run_episode`."""
