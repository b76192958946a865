from tests.campaigning import campaign_file, known_library, short_replays  # noqa: F401
