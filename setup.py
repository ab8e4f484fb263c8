"""Build a package that takes no name but `taxaloom`. Everything else is in pyproject.toml.

The repository has `core`, `modules`, `www` and `app.py` at its top. Installed there, they would
hide other packages, and a user's own `core.py` would hide ours. So a wheel has them inside
`taxaloom`, with their imports rewritten to match. An editable install is left as it is.
"""

import re
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

_MOVED = ("app.py", "core", "modules", "www")
_IMPORT = re.compile(rb"(?m)^( *from )(?=(?:app|core|modules)\b[\w.]* import )")


class BuildInside(build_py):
    def run(self) -> None:
        if self.editable_mode:
            return
        built = Path(self.build_lib)
        shutil.rmtree(built, ignore_errors=True)
        super().run()
        for name in _MOVED:
            (built / name).rename(built / "taxaloom" / name)
        for file in (*built.rglob("*.py"), *built.rglob("*.pyi")):
            file.write_bytes(_IMPORT.sub(rb"\1taxaloom.", file.read_bytes()))


setup(cmdclass={"build_py": BuildInside})
