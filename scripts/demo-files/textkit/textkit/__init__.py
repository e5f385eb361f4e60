from textkit.trim import trim  # noqa: F401
