"""Keeping a request inside the service's root, which is its working directory."""

import os
from pathlib import Path

from debate.evaluation import Job
from debate.protocol.errors import InputError
from debate.service.inbox import Order
from debate.subject.source import given_path, real_path
from debate.subject.task import names_a_file


def job_within(root: Path, order: Order) -> Job:
    def inside(text: str) -> Path:
        # Checked before anything is looked for, so a refusal tells nothing of what lies outside.
        if not text or "\0" in text or not real_path(root / given_path(text)).is_relative_to(root):
            raise InputError(f"{text} is outside the service's root, {root}; name a path below it.")
        return Path(os.path.relpath(real_path(root / given_path(text)), root))

    return Job(
        # With no path, a diff would cover the whole checkout, which may reach above the root.
        paths=[inside(path) for path in order.paths or ["."] * bool(order.diff)],
        task=inside(order.task) if order.task and names_a_file(order.task) else order.task,
        spec=order.spec and str(inside(order.spec)),
        rubric=order.rubric and str(inside(order.rubric)),
        diff=order.diff,
        each=order.each,
        root=root,
        left_out=[path for path in order.left_out if "\0" not in path],
    )
