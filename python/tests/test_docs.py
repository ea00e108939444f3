import doctest
import re
import shutil

from support import PROJECT, InFolder


class Docs(InFolder):
    def test_python_examples_show_real_output(self):
        shutil.copytree(PROJECT / "fixtures", "fixtures")
        attempted = 0
        for page in (PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")):
            blocks = re.findall(r"(?s)```pycon\n(.*?)```", page.read_text(encoding="utf-8"))
            test = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page.name, None, 0)
            said = []
            runner = doctest.DocTestRunner(
                optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            )
            outcome = runner.run(test, out=said.append)
            self.assertEqual(outcome.failed, 0, "".join(said))
            attempted += outcome.attempted
        self.assertGreater(attempted, 5)
