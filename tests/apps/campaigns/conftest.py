from tests.support.campaigning import campaign_file, few_scenes, no_library  # noqa: F401
