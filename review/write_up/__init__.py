"""A study as a paper reports it: the valid share, tables, charts and a methods paragraph."""
