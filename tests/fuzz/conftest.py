from tests.fuzz.faultless import faults  # noqa: F401
from tests.stored.filled import filled  # noqa: F401
