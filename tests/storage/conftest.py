from tests.promise.conftest import fleet  # noqa: F401
