import pytest


@pytest.fixture
def use_store(settings):
    def use(folder):
        default = settings.STORAGES["default"] | {"OPTIONS": {"location": folder}}
        settings.STORAGES = settings.STORAGES | {"default": default}

    return use
