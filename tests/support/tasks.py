"""`orcr task`, in few words."""
import json


class Tasks:
    def __init__(self, orcr, cwd=None):
        self.orcr, self.cwd = orcr, cwd

    def out(self, *args, **options):
        return self.orcr.out("task", *args, cwd=self.cwd, **options)

    def json(self, *args, **options):
        return self.orcr.json("task", *args, cwd=self.cwd, **options)

    def error(self, *args, **options):
        return self.orcr.error("task", *args, cwd=self.cwd, **options)

    def create(self, title, *args):
        return self.out("create", title, *args)

    def show(self, task):
        return self.json("show", task)["tasks"][0]

    def titles(self, *args):
        return [task["title"] for task in self.json(*args)["tasks"]]

    def load(self, records, **options):
        return self.json("import", "-", input=lines_of(records), **options)


def lines_of(records):
    return "".join(json.dumps(record) + "\n" for record in records)
