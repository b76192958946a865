"""What can be done with studies and reviews. Pages, the API and commands all call these."""
