import pytest
from synthetic import SENTENCES


@pytest.fixture(scope="session")
def words():
    return sorted(set(" ".join(SENTENCES).split()))
