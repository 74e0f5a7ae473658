"""Drives the built programs as users do: through libfprint's virtual reader and libpam."""
