from e2e.reliability.conftest import refusal  # noqa: F401
