"""A run on an executor equals a run on one machine, or raises."""

import contextlib
import json
import logging
import multiprocessing
import os
import shutil
import subprocess
import zipfile
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import distributed
import pandas
from support import POSITIVE, InFolder, places

import gridcheck
from gridcheck import ShardError, UsageError, _command

KEPT = "[[check]]\nchange = { key = ['id'], removed = { max = 0 } }\n"


class Inline:
    """Runs each call at once, within `around()`. `alter` may change what it returns."""

    def __init__(self, around=contextlib.nullcontext, alter=lambda result: result):
        self.around, self.alter, self.calls = around, alter, []

    def submit(self, function, *arguments):
        self.calls.append(arguments)
        future = Future()
        try:
            with self.around():
                future.set_result(self.alter(function(*arguments)))
        except (ShardError, UsageError) as error:
            future.set_exception(error)
        return future


def with_a_copy(change):
    """An executor whose worker has its own copy of all files, after `change()`."""

    @contextlib.contextmanager
    def swapped():
        folder = os.getcwd()
        os.rename(folder, folder + "-own")
        shutil.copytree(folder + "-own", folder, copy_function=shutil.copy)
        os.chdir(folder)
        try:
            change()
            yield
        finally:
            shutil.rmtree(folder)
            os.rename(folder + "-own", folder)
            os.chdir(folder)

    return Inline(swapped)


def git(*arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


def commit():
    git("add", "--all")
    git("commit", "--quiet", "--allow-empty", "--message=data")
    return git("rev-parse", "HEAD")


class WithData(InFolder):
    def setUp(self):
        super().setUp()
        for at in range(8):
            self.write(f"data/{at}.csv", f"id,n\na{at},1\nb{at},{-1 if at in (3, 6) else 2}\n")

    def assert_same(self, paths, rules=None, *, executor=None, shards=3, **options):
        whole = gridcheck.check(paths, rules, **options)
        run = gridcheck.check(paths, rules, executor=executor or Inline(), shards=shards, **options)
        self.assertEqual(run.files, whole.files)
        self.assertEqual(run.summary | {"seconds": 0}, whole.summary | {"seconds": 0})
        self.assertEqual(run.passed, whole.passed)
        return run

    def assert_lost(self, pattern, executor, rules=POSITIVE, paths="data", **options):
        with self.assertRaisesRegex(ShardError, pattern):
            gridcheck.check(paths, rules, executor=executor, shards=1, **options)


class SameAsOneMachine(WithData):
    def test_on_threads_with_any_number_of_shards(self):
        with ThreadPoolExecutor(2) as pool:
            for shards in (None, 1, 12):
                run = self.assert_same("data", POSITIVE, executor=pool, shards=shards)
        self.assertEqual(places(run), [("data/3.csv", "range", 3), ("data/6.csv", "range", 3)])
        self.assertIn("data/6.csv", run.report("junit"))

    def test_on_processes_that_started_in_another_folder(self):
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, context, os.chdir, ["/"]) as pool:
            self.assertFalse(self.assert_same("data", POSITIVE, executor=pool))

    def test_rules_in_each_form(self):
        file = self.write("data/gridcheck.toml", POSITIVE)
        for rules in (None, file, {"check": [{"files": "data/*", "column": {"n": {"min": 0}}}]}):
            self.assertEqual(self.assert_same("data", rules).summary["failed"], 2)
        self.assertTrue(self.assert_same("data", gridcheck.infer("data")))

    def test_odd_paths_and_none(self):
        with zipfile.ZipFile("data/z.zip", "w") as archive:
            archive.writestr("a.csv", "n\n-1\n")
            archive.writestr("b.csv", "n\n1\n")
        self.write("data/3/é.csv", "n\n1\n")
        self.write("data/broken.xlsx", "no workbook")
        self.write("list", "data/3.csv\n")
        os.mkdir("empty")
        for paths in (["data", "data/1.csv", "absent"], "data/z.zip#a.csv", "empty", []):
            self.assertFalse(self.assert_same(paths, POSITIVE))
        self.assertFalse(self.assert_same([], POSITIVE, files_from="list"))
        self.assertTrue(self.assert_same("empty", allow_empty=True))

    def test_rules_across_files(self):
        self.write("data/8.csv", "id,n\na0,1\n")
        self.write("known.csv", "n\n1\n2\n")
        self.write("old/gone.csv", "id,n\nc,1\n")
        self.write("old/0.csv", "id,n\nlost,1\n")
        check = {
            "files": "data/*.csv",
            "unique-across-files": [["id"]],
            "expect-files": ["data/9.csv"],
            "change": {"key": ["id"], "removed": {"max": 0}},
            "column": {"n": {"references": {"file": "known.csv", "column": "n"}}},
        }
        run = self.assert_same("data", {"check": [check]}, previous="old")
        self.assertEqual(sorted(run.summary["by_rule"].values()), [1, 2, 2, 2])

    def test_fail_fast_stops_at_the_same_file(self):
        for paths in ("data", "data/3.csv", "data/1.csv", ["absent", "data"]):
            run = self.assert_same(paths, POSITIVE, fail_fast=True, shards=4)
            self.assertLessEqual(len(run.findings), 1)

    def test_a_baseline_is_read(self):
        gridcheck.check("data", POSITIVE, write_baseline="known")
        os.remove("data/6.csv")
        run = self.assert_same("data", POSITIVE, baseline="known")
        self.assertEqual((run.passed, run.summary["accepted"], run.summary["fixed"]), (True, 1, 1))

    def test_rows_are_written_out_even_inside_the_checked_folder(self):
        options = {"good_rows": "data/good", "bad_rows": "bad"}
        with ThreadPoolExecutor(3) as pool:
            gridcheck.check("data", POSITIVE, executor=pool, shards=3, **options)
            self.assertEqual(Path("data/good/data/3.csv").read_text(), "id,n\na3,1\n")
            self.assertEqual(sorted(os.listdir("bad/data")), ["3.csv", "6.csv"])
            self.assert_same("data", POSITIVE, executor=pool, **options)
        self.assertEqual(list(Path().rglob(".gridcheck-shared-*")), [])

    def test_all_shards_get_one_time(self):
        self.write("times/a.csv", "at\n2024-01-01T00:00:00Z\n")
        rules, executor = "[[check]]\ncolumn.at = { type = 'datetime', max = 'now' }\n", Inline()
        self.assertTrue(gridcheck.check("times", rules, executor=executor, shards=3))
        times = [it for job, *_ in executor.calls for it in job.arguments if "--now=" in it]
        self.assertEqual((len(times), len(set(times))), (3, 1))
        self.assertFalse(self.assert_same("times", rules, now="2023-01-01"))


class PreviousVersions(WithData):
    def setUp(self):
        super().setUp()
        git("init", "--quiet", "--initial-branch=main")
        commit()
        os.remove("data/7.csv")
        self.write("data/0.csv", "id,n\na0,1\n")

    def test_head_may_move_meanwhile(self):
        @contextlib.contextmanager
        def after_commits():
            commit()
            commit()
            yield

        for options in ({}, {"since": "HEAD"}):
            whole = gridcheck.check("data", KEPT, **options)
            start, executor = git("rev-parse", "HEAD"), Inline(after_commits)
            run = gridcheck.check("data", KEPT, executor=executor, shards=2, **options)
            self.assertEqual((run.files, run.summary["failed"]), (whole.files, 2))
            git("reset", "--quiet", start)

    def test_workers_need_not_know_of_the_ci_job(self):
        git("branch", "release")
        commit()
        job = {"CI_COMMIT_SHA": commit(), "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "release"}
        self.assertTrue(gridcheck.check("data", KEPT))
        with mock.patch.dict(os.environ, job):
            executor = Inline(lambda: mock.patch.dict(os.environ, CI_COMMIT_SHA=""))
            self.assertFalse(self.assert_same("data", KEPT, executor=executor))

    def test_a_worker_without_the_history_is_no_use(self):
        def start_anew():
            shutil.rmtree(".git")
            git("init", "--quiet")

        self.assert_lost("data/7.csv", with_a_copy(start_anew), KEPT)
        self.assert_lost("previous versions", with_a_copy(start_anew), KEPT, "data/0.csv")

    def test_a_worker_must_see_a_rename(self):
        git("mv", "data/1.csv", "data/moved.csv")
        unstaged = with_a_copy(lambda: git("reset", "--quiet"))
        self.assert_lost("data/1.csv", unstaged, KEPT, "data/moved.csv")


class OtherFiles(WithData):
    def test_a_true_copy_will_do(self):
        self.assertFalse(self.assert_same("data", POSITIVE, executor=with_a_copy(lambda: None)))

    def test_an_empty_or_stale_copy_is_no_use(self):
        changes = {
            "data/0.csv is not listed": lambda: [path.unlink() for path in Path("data").iterdir()],
            "data/3.csv is not listed": lambda: os.remove("data/3.csv"),
            "data/9.csv is 4 bytes on": lambda: self.write("data/9.csv", "n\n1\n"),
            "data/3.csv is 4 bytes on": lambda: self.write("data/3.csv", "n\n1\n"),
            "data/3.csv has other bytes": lambda: self.write("data/3.csv", "id,n\na3,1\nb3,11\n"),
        }
        for pattern, change in changes.items():
            self.assert_lost(pattern, with_a_copy(change), allow_empty=True)

    def test_so_is_a_stale_copy_of_what_the_rules_need(self):
        schema = json.dumps({"fields": [{"name": "id"}, {"name": "n"}]})
        package = {"resources": [{"name": "a", "path": "data/1.csv", "schema": "schema.json"}]}
        self.write("schema.json", schema)
        self.write("old/1.csv", "id,n\na1,1\n")
        self.write("rules.toml", POSITIVE)
        gridcheck.check("data", POSITIVE, write_baseline="known")
        reference = "column.n.references = { file = 'data/0.csv', column = 'n' }"
        cases = [
            ("rules.toml", "rules.toml", {}),
            ("known", POSITIVE, {"baseline": "known"}),
            ("schema.json", None, {"schema": "schema.json"}),
            ("schema.json", "[[check]]\nschema = 'schema.json'", {}),
            ("old/1.csv", KEPT, {"previous": "old"}),
            ("data/0.csv", f"[[check]]\n{reference}", {}),
            ("data/0.csv", "[[check]]\nunique-across-files = [['id']]", {}),
            (
                "data/0.csv",
                "[[check]]\nfiles = 'data/*'\nchange = { from = 'series', added.max = 9 }",
                {},
            ),
        ]

        def assert_needed(file, rules, options):
            longer = with_a_copy(lambda: self.write(file, Path(file).read_text() + "\n"))
            self.assert_lost(f"{file} is .* on the worker", longer, rules, "data/1.csv", **options)

        for case in cases:
            assert_needed(*case)
        self.write("datapackage.json", json.dumps(package))
        assert_needed("datapackage.json", None, {})
        assert_needed("schema.json", None, {})

    def test_a_file_must_not_change_while_it_is_checked(self):
        check = _command.check

        def mend_and_check(*arguments, **options):
            self.write("data/3.csv", "id,n\n" + "a,1\n" * os.path.getsize("data/3.csv"))
            return check(*arguments, **options)

        with mock.patch.object(_command, "check", mend_and_check):
            self.assert_lost("data/3.csv", Inline())

    def test_the_folder_must_be_there(self):
        @contextlib.contextmanager
        def moved_away():
            folder = os.getcwd()
            os.rename(folder, folder + "-own")
            try:
                yield
            finally:
                os.rename(folder + "-own", folder)

        self.assert_lost("has no folder", Inline(moved_away))

    def test_rows_must_not_stay_on_the_worker(self):
        unshared = with_a_copy(lambda: next(Path().glob(".gridcheck-shared-*")).rmdir())
        self.assert_lost("does not share", unshared, good_rows="good")

    def test_another_version_is_no_use(self):
        other = self.write("other", "#!/bin/sh\necho gridcheck 0.0.1\n").absolute()
        other.chmod(0o755)
        executor = Inline(lambda: mock.patch.dict(os.environ, GRIDCHECK_BINARY=str(other)))
        self.assert_lost("the worker has gridcheck 0.0.1", executor)


class LostShards(WithData):
    def test_cut_output_is_never_taken(self):
        cuts = [
            lambda output: b"",
            lambda output: output[:-9],
            lambda output: output.partition(b"\n")[2],
            lambda output: output[: output.rindex(b'{"type":"summary"')],
            lambda output: output[:30] + output[60:],
        ]
        for cut in cuts:
            self.assert_lost("shard", Inline(alter=lambda result, cut=cut: (cut(result[0]), {})))

    def test_only_the_cancelled_shard_is_run_again(self):
        inline, cancelled = Inline(), Future()
        cancelled.cancel()
        first = iter([cancelled])
        flaky = mock.Mock(submit=lambda *call: next(first, None) or inline.submit(*call))
        self.assertFalse(self.assert_same("data", POSITIVE, executor=flaky))
        self.assertEqual([shard for _, shard, _ in inline.calls], ["2/3", "3/3", "1/3"])
        self.assert_lost("CancelledError", mock.Mock(submit=lambda *_: cancelled))

    def test_a_pool_whose_process_dies_raises(self):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os._exit, [1]) as pool:
            self.assert_lost("BrokenProcessPool", pool)

    def test_an_interrupt_cancels_the_futures(self):
        futures = [Future() for _ in range(3)]
        futures[0].result = mock.Mock(side_effect=KeyboardInterrupt)
        executor = mock.Mock(submit=mock.Mock(side_effect=futures))
        with self.assertRaises(KeyboardInterrupt):
            gridcheck.check("data", POSITIVE, executor=executor, shards=3)
        self.assertEqual([future.cancelled() for future in futures], [True] * 3)


class Mistakes(WithData):
    def test_what_cannot_be_sharded_is_refused_before_any_work(self):
        os.mkfifo("pipe")
        cases = [
            ("cannot read a frame", pandas.DataFrame({"n": [1]}), {}),
            ("is a pipe", "pipe", {}),
            ("is a pipe", [], {"files_from": "pipe"}),
            ("shard cannot", "data", {"shard": "1/2"}),
            ("write_baseline cannot", "data", {"write_baseline": "known"}),
            ("prune_baseline cannot", "data", {"prune_baseline": True}),
            ("from 1 up", "data", {"shards": 0}),
            ("<rules>", "data", {"rules": "[[check]]\nnonsense = 1"}),
        ]
        executor = Inline()
        for pattern, paths, options in cases:
            with self.assertRaisesRegex(UsageError, pattern):
                gridcheck.check(paths, executor=executor, **options)
        self.assertEqual(executor.calls, [])
        with self.assertRaisesRegex(UsageError, "needs an executor"):
            gridcheck.check("data", shards=2)

    def test_a_mistake_that_a_shard_finds_is_not_tried_again(self):
        executor = Inline()
        with self.assertRaisesRegex(UsageError, "does not exist"):
            gridcheck.check("data", POSITIVE, executor=executor, shards=1, baseline="absent")
        self.assertEqual(len(executor.calls), 1)


def die_once(mark, function, *arguments):
    with contextlib.suppress(FileExistsError):
        os.mkdir(mark)
        os._exit(1)
    return function(*arguments)


class OnDask(WithData):
    @classmethod
    def setUpClass(cls):
        cluster = distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        )
        cls.addClassCleanup(cluster.close)
        cls.client = distributed.Client(cluster)
        cls.addClassCleanup(cls.client.close)

    def test_a_second_check_gets_no_cached_result(self):
        held = []

        def submit(*call):
            held.append(self.client.submit(*call))
            return held[-1]

        # Dask keeps a result for as long as something holds its future.
        executor = mock.Mock(submit=submit, nthreads=self.client.nthreads)
        self.client.wait_for_workers(2)
        options = {"executor": executor, "shards": None, "now": "2024-01-01"}
        for _ in range(2):
            self.assertFalse(self.assert_same("data", POSITIVE, **options))
        self.assertEqual(len({future.key for future in held}), 4)
        for name in ("data/3.csv", "data/6.csv"):
            self.write(name, "n\n1\n")
        self.assertTrue(self.assert_same("data", POSITIVE, executor=self.client))

    def test_a_killed_worker_and_a_cancelled_future_lose_nothing(self):
        mark, futures = os.path.abspath("died"), []

        def submit(*call):
            futures.append(self.client.submit(die_once, mark, *call))
            if len(futures) == 1:
                futures[0].cancel()
            return futures[-1]

        self.assertFalse(self.assert_same("data", POSITIVE, executor=mock.Mock(submit=submit)))
        self.assertTrue(os.path.exists(mark))
        self.assertGreater(len(futures), 3)
