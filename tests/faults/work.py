"""What goes on while a fault strikes: simulated reviewers who never pause, and a job that is held halfway."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2

from tests.support.model_server import serving
from tests.support.servers import eventually

INSTANCES, PEOPLE, JOB_SIZE = 40, 4, 10


class Reviewers:
    """As in a browser, a step that fails is sent again, and only a 200 counts as saved."""

    def __init__(self, lab):
        self.lab, self.saved, self.failures = lab, {}, Counter()
        name, names = lab.dataset(INSTANCES), [f"R{number}" for number in range(PEOPLE)]
        self.study = lab.post("studies/", json={"slug": name, "dataset": name, "reviewers": names})
        self.abandoned = False
        self.allowance = threading.Semaphore(0)  # so that the study lasts as long as the test, on any machine

    def allow(self, reviews=10):
        """Returns when the first of them is saved, so with the others under way."""
        before = len(self.saved)
        self.allowance.release(reviews)
        deadline = time.monotonic() + 60
        while len(self.saved) == before:
            assert time.monotonic() < deadline, (self.failures, self.lab.log.read_text())
            time.sleep(0.002)

    def meet_the_fault(self, reviews=10):
        before = self.failures.total()
        self.allowance.release(reviews)
        eventually(lambda: self.failures.total() > before, 30)

    def work(self, reviewer):
        with self.lab.client(reviewer["token"]) as client:
            while self.allowance.acquire() and (
                asked := self._send(client, f"studies/{self.study['slug']}/next/")
            ):
                assert asked["assignment"] not in self.saved, "A saved review was asked for again."
                key = asked["assignment"]
                self._send(client, f"assignments/{key}/answer/", answer="yes")
                self._send(client, f"assignments/{key}/verdict/", flags=[], note=key)
                self.saved[key] = reviewer["name"]

    def _send(self, client, path, **body):
        while not self.abandoned:
            try:
                reply = client.post(path, json=body)
            except httpx2.TransportError:
                self.failures["no reply"] += 1
            else:
                if reply.status_code != 503:
                    assert reply.is_success, (reply.status_code, reply.text, self.lab.log.read_text())
                    return reply.content and reply.json()
                self.failures[reply.json()["detail"]] += 1
            time.sleep(0.1)
        return None

    def check(self):
        reviews = self.lab.sheet(self.study, "reviews")
        assert sorted((row["note"], row["reviewer"]) for row in reviews) == sorted(self.saved.items())
        assert len({(row["item_id"], row["reviewer"]) for row in reviews}) == len(reviews)
        assert list(Counter(row["item_id"] for row in reviews).values()) == [2] * INSTANCES
        # This file has a row for every verdict ever given, so one that was sent twice would show.
        assert sorted(row["note"] for row in self.lab.sheet(self.study, "activity")) == sorted(self.saved)
        counted = self.lab.organiser.get(f"studies/{self.study['slug']}/").json()["reviewers"]
        assert Counter({each["name"]: each["done_count"] for each in counted}) == Counter(self.saved.values())


@contextmanager
def reviewing(lab):
    """Afterwards they finish the study, and every saved review must be there exactly once."""
    people = Reviewers(lab)
    with ThreadPoolExecutor(PEOPLE) as pool:
        working = [pool.submit(people.work, each) for each in people.study["reviewers"]]
        try:
            yield people
            people.allowance.release(1000)
            for each in working:
                each.result(timeout=60)
        finally:
            people.abandoned = True
            people.allowance.release(1000)
    people.check()


@contextmanager
def job_in_progress(lab):
    """An evaluation whose model stalls halfway, until the event is set. Afterwards it must finish."""
    go_on = threading.Event()
    with serving() as model:
        model.script = lambda seen: "yes" if seen.number < JOB_SIZE // 2 or go_on.wait(120) else None
        name = lab.dataset(JOB_SIZE)
        evaluator = {"name": name, "model": name, "base_url": model.url, "prompt": "short", "concurrency": 1}
        lab.post("evaluators/", json=evaluator)
        job = lab.post("evaluations/", json={"dataset": name, "evaluators": [name]})

        def replies():
            return lab.organiser.get("responses/", params={"evaluator": name}).json()["results"]

        try:
            eventually(lambda: len(replies()) == JOB_SIZE // 2, 60)
            yield go_on
        finally:
            go_on.set()
        lab.finished(job)
        assert [reply["correct"] for reply in replies()] == [True] * JOB_SIZE
        assert len(model.seen) < JOB_SIZE * 3 // 2, "The replies that were stored were paid for again."
