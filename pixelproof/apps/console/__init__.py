"""What the organiser's pages and API share: the admin site, guards, charts and downloads."""
