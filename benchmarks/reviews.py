"""Reviews of real pull requests, scored against known faults: `python -m benchmarks.reviews --help`."""

import json
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.change_lines import changed_lines, shown_lines
from benchmarks.review_changes import ORDINARY, PULLS, check_out, faulty_change, git, ordinary_changes
from debate.cli import edge
from debate.protocol.defect import at_least
from debate.protocol.record import digest
from debate.protocol.result import Result

GOLDEN = "offline/golden_comments/cal_dot_com.json"
PUBLISHED = "offline/results/anthropic_claude-opus-4-5-20251101/evaluations.json"
PRODUCTS = ("augment", "bugbot", "coderabbit")
GATE = {edge.FINISHED: "not blocked", edge.FAILED: "blocked", edge.NEEDS_A_PERSON: "needs a person"}

INSTRUCTIONS = """\
# Match reported items to known faults

Below are the known faults of one code change, and items that were reported about it. An item matches a
fault when it describes the same underlying fault, in whatever words. Being about the same line or topic
is not enough, and neither is being a real problem. Decide each pair by itself: several items may match
one fault, one item may match several, and many match none. Use this sheet alone.

For every fault, list all the items that match it, best match first, or none. Save this JSON, with the
lists filled in with item ids, as `{answer}` beside this sheet:

    {shape}
"""

FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
REPOSITORY = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
PASSES_FLAGS = {"ignore_unknown_options": True}

code_argument = click.argument("code", type=REPOSITORY)
benchmark_argument = click.argument("benchmark", type=REPOSITORY)
work_argument = click.argument("work", type=FOLDER)
sheets_argument = click.argument("sheets", type=FOLDER)
flags_argument = click.argument("flags", nargs=-1, type=click.UNPROCESSED)
changes_option = click.option("--changes", metavar="2,3,9", help="From 2 to 11, or 1 to 10 if ordinary.")
ordinary_option = click.option("--ordinary", is_flag=True, help="Merged changes with no known fault.")


@click.group()
def main():
    """Judge ten changes to cal.com, and score the defects against their known faults.

    CODE is a clone of ai-code-review-evaluation/cal.com-greptile with its refs/pull/*, and BENCHMARK one
    of withmartian/code-review-benchmark. WORK holds checkouts, runs and results. SHEETS holds the known
    faults, so keep it from whoever judges.
    """


@main.command()
@code_argument
@work_argument
@changes_option
@ordinary_option
def checkout(code, work, changes, ordinary):
    """Only check the changes out, and list them."""
    for change, folder in _checkouts(code, work, changes, ordinary):
        print(f"{change.name:12} {change.commit[:12]}{git(folder, 'diff', '--shortstat', 'HEAD^').rstrip()}")


@main.command(context_settings=PASSES_FLAGS)
@code_argument
@work_argument
@changes_option
@ordinary_option
@click.option("--specs-dir", type=FOLDER, help="Where runs are kept.  [default: WORK/specs]")
@flags_argument
def judge(code, work, changes, ordinary, specs_dir, flags):
    """Run `evaluate --diff` with FLAGS in each checkout. Exits with 4 until all have finished."""
    specs_dir = specs_dir or work / "specs"
    (work / "results").mkdir(parents=True, exist_ok=True)
    gates, verdicts, unfinished = Counter(), Counter(), []
    for change, folder in _checkouts(code, work, changes, ordinary):
        saved = work / "results" / f"{change.name}.json"
        saved.unlink(missing_ok=True)
        done = _evaluate(folder, specs_dir, "--fail-on", "major", *flags)
        if done.returncode not in GATE or not done.stdout:
            unfinished.append(change.name)
            print(f"{change.name:12} unfinished (exit {done.returncode}): {_last_line(done.stderr)}")
            continue
        result = Result.model_validate_json(done.stdout)
        saved.write_text(done.stdout, encoding="utf-8")
        gates[GATE[done.returncode]] += 1
        verdicts[result.verdict] += 1
        print(f"{change.name:12} {result.verdict}, {GATE[done.returncode]}: {result.run}")
    print(f"--fail-on major, of {gates.total()} finished:", _counts({g: gates[g] for g in GATE.values()}))
    print("Verdicts:", _counts(verdicts) or "none")
    if unfinished:
        print("Still waiting:", ", ".join(unfinished))
        print(_command(work, "seat", "list", "--specs-dir", specs_dir).stdout, end="")
        sys.exit(edge.UNFINISHED)


@main.command(context_settings=PASSES_FLAGS)
@code_argument
@work_argument
@changes_option
@ordinary_option
@flags_argument
def sizes(code, work, changes, ordinary, flags):
    """Compare seat 1's first briefs, over all parts, with git's diff: in bytes, and line by line."""
    print(f"{'':12} {'parts':>5} {'briefs':>10} {'diff':>10} {'ratio':>6} {'lines':>7} {'unshown':>7}")
    all_briefs, all_diffs, all_lines, all_unshown = [], 0, Counter(), Counter()
    for change, folder in _checkouts(code, work, changes, ordinary):
        briefs = _first_briefs(folder, flags)
        diff = len(git(folder, "diff", "HEAD^", "HEAD").encode(errors="surrogateescape"))
        lines = changed_lines(folder, "HEAD^", "HEAD")
        unshown = lines - shown_lines(briefs)
        print(_size_row(change.name, briefs, diff, lines, unshown))
        for path, number in Counter(path for path, _ in unshown.elements()).items():
            print(f"  {number} not shown in {path}")
        all_briefs += briefs
        all_diffs += diff
        all_lines += lines
        all_unshown += unshown
    print(_size_row("all", all_briefs, all_diffs, all_lines, all_unshown))


@main.command()
@benchmark_argument
@work_argument
@sheets_argument
@changes_option
def sheet(benchmark, work, sheets, changes):
    """Write a sheet for each change, for a model to match without knowing who reported what."""
    if sheets.is_relative_to(work):
        raise click.UsageError("Sheets hold the known faults; keep SHEETS outside WORK.")
    sheets.mkdir(parents=True, exist_ok=True)
    for number in _numbers(changes, PULLS):
        page = Sheet.of(benchmark, work, number)
        path = sheets / f"{page.name}.md"
        path.write_text(page.text(), encoding="utf-8")
        print(f"{path}: {len(page.items)} items")


@main.command()
@benchmark_argument
@work_argument
@sheets_argument
@changes_option
def score(benchmark, work, sheets, changes):
    """Print precision, recall and F1 from the matches, beside the published results on the same changes."""
    numbers, rows = _numbers(changes, PULLS), {}
    for number in numbers:
        page = Sheet.of(benchmark, work, number)
        matches = page.matches(sheets)
        for name, reported in page.reviewers.items():
            rows.setdefault(name, Counter()).update(tally(reported, matches))
    print(f"Changes {', '.join(map(str, numbers))}. Matches are model-labelled.")
    print(f"{'':32} reported  found  precision  recall    F1")
    for name, counts in (rows | published(benchmark, numbers)).items():
        reported, found, known = counts["reported"], counts["found"], counts["known"]
        precision = found / reported if reported else 0
        figures = f"{precision:10.2f} {found / known:7.2f} {2 * found / (reported + known):5.2f}"
        print(f"{name:32} {reported:8} {f'{found}/{known}':>6} {figures}")


def tally(reported, matches):
    """Each fault that was found counts once, for its best match. Every other item counts against precision.

    As in the published figures, an item that is the best match of two faults counts as two.
    """
    best = [next((item for item in items if item in reported), None) for items in matches]
    credited = [item for item in best if item is not None]
    others = len(reported) - len(set(credited))
    return Counter(reported=len(credited) + others, found=len(credited), known=len(matches))


def published(benchmark, numbers):
    evaluations = json.loads(git(benchmark, "show", f"HEAD:{PUBLISHED}"))
    rows = {}
    for product in PRODUCTS:
        counts = rows[f"Published: {product}"] = Counter()
        for number in numbers:
            review = evaluations[_url(number)][product]
            found = [hit["matched_candidate"] for hit in review["true_positives"]]
            reported = [*set(found), *(other["candidate"] for other in review["false_positives"])]
            counts.update(tally(reported, [[item] for item in found] + [[]] * len(review["false_negatives"])))
    return rows


@dataclass
class Sheet:
    name: str
    faults: dict[str, str]
    # By a digest of the text: equal items appear once, and their order says nothing of their source.
    items: dict[str, str]
    # The items that each row of the score reports.
    reviewers: dict[str, list[str]]

    @classmethod
    def of(cls, benchmark, work, number):
        name = f"change-{number}"
        result = _result(work, name)
        golden = {pull["url"]: pull for pull in json.loads(git(benchmark, "show", f"HEAD:{GOLDEN}"))}
        faults = {f"G{n}": each["comment"] for n, each in enumerate(golden[_url(number)]["comments"], 1)}
        claims = [claim for defect in result.defects for claim in defect.claims] + result.dropped_claims
        alone = [claim for claim in claims if claim.seat == 1]
        confirmed = [defect for defect in result.defects if defect.status == "confirmed"]
        reviewers = {
            "Shown first": [defect for defect in result.defects if defect.matters],
            "Confirmed": confirmed,
            "Confirmed, major or critical": [d for d in confirmed if at_least(d.severity, "major")],
            "Judge 1 alone": alone,
        }
        items = {_item_id(item): _item_text(item) for item in [*result.defects, *alone]}
        ids = {row: [_item_id(item) for item in reported] for row, reported in reviewers.items()}
        return cls(name, faults, dict(sorted(items.items())), ids)

    @property
    def id(self):
        return digest(self.faults, self.items)[:12]

    def text(self):
        shape = json.dumps({"sheet": self.id, "matches": {fault: [] for fault in self.faults}})
        parts = [INSTRUCTIONS.format(answer=f"{self.name}.json", shape=shape)]
        for heading, entries in (("Known faults", self.faults), ("Reported items", self.items)):
            parts += [f"## {heading}\n", *(f"### {key}\n\n{text}\n" for key, text in entries.items())]
        return "\n".join(parts)

    def matches(self, sheets):
        """For each fault, the items that match it, best first."""
        path = sheets / f"{self.name}.json"
        try:
            answer = json.loads(path.read_text(encoding="utf-8"))
            if answer["sheet"] != self.id:
                raise click.ClickException(f"{path} answers another sheet; run `sheet` and match it again.")
            matches = [answer["matches"][fault] for fault in self.faults]
            unknown = {item for items in matches for item in items} - set(self.items)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise click.ClickException(f"{path} does not answer its sheet: {error!r}.") from error
        if unknown:
            raise click.ClickException(f"{path} names items that are not on its sheet: {unknown}.")
        return matches


def _item_text(item):
    place = f" ({item.path}:{item.line})" if item.path else ""
    return f"{item.title}{place}\n\nScenario: {item.scenario}\n\nFix: {item.fix}"


def _item_id(item):
    return digest(_item_text(item))[:8]


def _url(number):
    return f"https://github.com/calcom/cal.com/pull/{PULLS[number]}"


def _numbers(changes, known):
    if not changes:
        return list(known)
    chosen = set(changes.split(","))
    if not chosen <= set(map(str, known)):
        raise click.UsageError(f"--changes takes numbers from {min(known)} to {max(known)}, with commas.")
    return sorted(map(int, chosen))


def _checkouts(code, work, changes, ordinary):
    if ordinary:
        every = ordinary_changes(code)
        chosen = [every[number - 1] for number in _numbers(changes, range(1, ORDINARY + 1))]
    else:
        chosen = [faulty_change(code, number) for number in _numbers(changes, PULLS)]
    return ((change, check_out(code, change, work)) for change in chosen)


def _result(work, name):
    path = work / "results" / f"{name}.json"
    if not path.exists():
        raise click.ClickException(f"{name} has no result in {work}; finish `judge`, or pass --changes.")
    return Result.model_validate_json(path.read_bytes())


def _command(folder, *arguments):
    command = [sys.executable, "-m", "debate", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def _output(folder, *arguments):
    done = _command(folder, *arguments)
    if done.returncode:
        raise click.ClickException(f"{shlex.join(map(str, arguments))} failed: {_last_line(done.stderr)}")
    return done.stdout


def _evaluate(folder, specs_dir, *flags):
    parent, task = git(folder, "log", "-1", "--format=%P%n%s").splitlines()
    subject = ("--diff", parent, "--task", task)
    return _command(folder, "evaluate", *subject, "--json", "--specs-dir", specs_dir, *flags)


def _first_briefs(folder, flags):
    """One for each part. A part's brief comes when the one before is answered, so each gets a bare reply."""
    with tempfile.TemporaryDirectory() as specs_dir:
        done = _evaluate(folder, specs_dir, "--model", "external", "--no-wait", "--spec", "code", *flags)
        seat, reply, briefs = ("--seat", "1", "--specs-dir", specs_dir), Path(specs_dir, "reply.json"), []
        while json.loads(_output(folder, "seat", "list", "--json", *seat)):
            turn = json.loads(_output(folder, "seat", "brief", "--json", *seat))
            briefs.append(turn["brief"])
            if "\nThis is part " not in turn["brief"]:
                break
            scores = [
                {"criterion": item, "evidence": [], "reason": "None.", "score": 3} for item in _criteria(turn)
            ]
            reply.write_text(json.dumps({"assessments": scores}), encoding="utf-8")
            # A reply that cites nothing is asked for once more.
            if _command(folder, "seat", "answer", turn["run"], reply, *seat).returncode:
                _output(folder, "seat", "answer", turn["run"], reply, *seat)
        if not briefs:
            raise click.ClickException(f"{folder.name} opened no turn for seat 1: {_last_line(done.stderr)}")
        return briefs


def _criteria(turn):
    return turn["schema"]["properties"]["assessments"]["items"]["properties"]["criterion"]["enum"]


def _size_row(name, briefs, diff, lines, unshown):
    size = sum(len(brief.encode()) for brief in briefs)
    counts = f"{lines.total():7,} {unshown.total():7,}"
    return f"{name:12} {len(briefs):5} {size:10,} {diff:10,} {size / diff:6.2f} {counts}"


def _counts(counts):
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _last_line(text):
    return text.strip().rpartition("\n")[2]


if __name__ == "__main__":
    main()
