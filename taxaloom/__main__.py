"""`python -m taxaloom` is the `taxaloom` command."""

from taxaloom.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
