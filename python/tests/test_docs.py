import doctest
import re
import shutil

from support import PROJECT, InFolder


class Docs(InFolder):
    def test_python_examples_show_real_output(self):
        shutil.copytree(PROJECT / "fixtures", "fixtures")
        for page in (PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")):
            blocks = re.findall(r"(?s)```pycon\n(.*?)```", page.read_text(encoding="utf-8"))
            test = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page.name, None, 0)
            said = []
            runner = doctest.DocTestRunner(
                optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            )
            self.assertEqual(runner.run(test, out=said.append).failed, 0, "".join(said))
