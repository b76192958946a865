"""From doubtful reviews to rulings on instances and worlds. Nothing here changes a review."""
