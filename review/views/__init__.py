"""Pages for reviewers and for organisers."""
