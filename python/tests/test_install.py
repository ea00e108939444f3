import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import InFolder

import gridcheck
from gridcheck._command import NAME


class Installed(InFolder):
    def test_the_module_is_the_command(self):
        self.write("a.csv", "1,2\n1,3\n")
        command = [sys.executable, "-m", "gridcheck", "--quiet"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stdout[:11]), (1, "FAIL 1 file"))

    def test_the_command_is_found_where_the_installer_recorded_it(self):
        shutil.copytree(Path(gridcheck.__file__).parent, "lib/gridcheck")
        self.write("lib/gridcheck-1.0.dist-info/METADATA", "Name: gridcheck\nVersion: 1.0\n")
        self.write("lib/gridcheck-1.0.dist-info/RECORD", f"../scripts/{NAME},,\n")
        command = self.write(f"scripts/{NAME}", "")
        script = "import gridcheck._command as c; print(c.find_binary())"
        environment = {**os.environ, "PYTHONPATH": os.path.abspath("lib"), "GRIDCHECK_BINARY": ""}
        found = subprocess.check_output(
            [sys.executable, "-S", "-c", script], env=environment, text=True
        )
        self.assertEqual(Path(found.strip()), command.resolve())
