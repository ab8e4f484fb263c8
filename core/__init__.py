"""The compute engine behind the app, the command line and the Python API."""

__version__ = "0.2.0"
