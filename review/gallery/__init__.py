"""A dataset as a grid of pictures: its filters, its order, and the work on what is selected."""
