"""A judge for a small model: one criterion at a time, a few lines and a question with two answers."""

from statistics import fmean

from debate.judges.brief import Brief
from debate.judges.embedded.excerpt import Line, candidates, excerpt, flagged, legible_lines, unread
from debate.judges.embedded.questions import Ask, Interview, clip
from debate.judges.prompts import render
from debate.judges.reply import Reply, Scored
from debate.models.model import ContextOverflowError
from debate.protocol.evidence import Citation
from debate.protocol.request import Commission
from debate.protocol.snapshot import Finding, Span
from debate.protocol.spec import Criterion, Spec
from debate.protocol.text import count

# Reading is what takes the time, so these bound a turn however large the subject is.
MOST_SUBJECT_TOKENS = 1200
FEWEST_SUBJECT_TOKENS = 150
MOST_CITED_LINES = 4
LONGEST_QUESTION = 300
LONGEST_WARNING = 120


def assess(brief: Brief, ask: Ask, context_tokens: int) -> tuple[Reply, list[Span]]:
    """The reply and what went unread. Checks go unanswered: such a model cannot tell pass from fail."""
    tokens = min(MOST_SUBJECT_TOKENS, context_tokens * 3 // 5)
    while True:
        try:
            return _assess(brief, ask, tokens)
        except ContextOverflowError:
            # Sizes are estimates, and digits or other scripts can take a token for each byte.
            tokens //= 2
            if tokens < FEWEST_SUBJECT_TOKENS:
                raise


def _assess(brief: Brief, ask: Ask, tokens: int) -> tuple[Reply, list[Span]]:
    lines = legible_lines(brief.snapshot)
    # Chosen for all criteria, not just the open ones, so that every seat and round shares one cached prefix.
    shown = excerpt({d.path: lines[d.path] for d in brief.snapshot.judged}, brief.spec.criteria, tokens)
    task = clip((brief.request.task or brief.spec.task).strip(), tokens * 2 // 3)
    deleted = {document.path for document in brief.snapshot.judged if document.deleted}
    interview = Interview(ask, render("small_subject.md", task=task, lines=shown, deleted=deleted))

    judged = [line for document in brief.snapshot.judged for line in lines[document.path]]
    assessments, read = [], list(shown)
    for criterion in brief.criteria:
        found = flagged(judged, criterion)
        warned = [line for line, _ in found]
        cited = _cited(brief, criterion, lines) if brief.turn.round else []
        if found:
            evidence = [_weakness(line, finding) for line, finding in found]
            reason = f"Static analysis flags {count(len(found), 'cited line')}."
        else:
            offered = cited or candidates(shown, criterion, brief.stance)
            evidence, reason = _point(interview, criterion, offered, explain=bool(cited))
        chance = _chance(interview, brief.stance, criterion, found, [c for c in cited if c not in warned])
        scale = brief.spec.scale
        score = round(scale.min + chance * (scale.max - scale.min), 2)
        reason += f" The model puts the chance that the criterion is met at {chance:.0%}."
        assessments.append(
            Scored(criterion=criterion.id, evidence=evidence, reason=reason.lstrip(), score=score)
        )
        read += [line for line in cited + warned if line.quote == line.text.strip()]
    return Reply(assessments=assessments), unread(brief.snapshot, read)


def _cited(brief: Brief, criterion: Criterion, lines: dict[str, list[Line]]) -> list[Line]:
    """The lines that the panel's stands rest on, in file order, which tells nothing of who cited them."""
    stands = brief.debate.last.stands[criterion.id].values()
    # Every stand's first line before any stand's second, so that each is heard.
    ranked = sorted((rank, e.path, e.line) for stand in stands for rank, e in enumerate(stand.evidence))
    cited: dict[str, Line] = {}
    for _, path, number in ranked:
        for line in lines.get(path, []):
            if line.number == number and line.citable:
                cited.setdefault(line.quote, line)
    return sorted(list(cited.values())[:MOST_CITED_LINES], key=lambda line: (line.path, line.number))


def _weakness(line: Line, finding: Finding) -> Citation:
    """Only a program's finding marks one: the model cannot tell a weakness from a strength."""
    return Citation(
        path=line.path, line=line.number, quote=line.quote, shows="weakness", note=finding.message
    )


def _point(
    interview: Interview, criterion: Criterion, offered: list[Line], explain: bool
) -> tuple[list[Citation], str]:
    """The line that the model thinks matters most, and what it says of it."""
    if not offered:
        return [], "No line has enough text to quote."
    # In one order, so that seats with the same candidates share one call.
    offered = sorted(offered, key=lambda line: (line.path, line.number))
    question = render("small_line.md", topic=_topic(criterion))
    line = offered[interview.pick(question, "`", [line.quote for line in offered])]
    # Writing is slow and moves no score, so only a dispute earns a sentence.
    # Asked what a line does, the model is mostly right. Asked what is wrong with it, it invents a fault.
    reason = interview.sentence(render("small_reason.md", quote=line.quote), "This line") if explain else ""
    return [Citation(path=line.path, line=line.number, quote=line.quote)], reason


def _chance(
    interview: Interview,
    stance: str,
    criterion: Criterion,
    found: list[tuple[Line, Finding]],
    cited: list[Line],
) -> float:
    """Seats differ in how they are asked, since a role to play made the model's order worse."""
    rating, topic = stance == "maintainer", _topic(criterion)
    question = render(
        "small_score.md",
        stance=stance,
        rating=rating,
        topic=topic,
        question=clip(criterion.question, LONGEST_QUESTION),
        description=clip(criterion.description, LONGEST_QUESTION),
        warnings=[(line.quote, clip(finding.message, LONGEST_WARNING)) for line, finding in found],
        cited=cited,
    )
    return (
        interview.chance_of_good(question, f"Its {topic} is") if rating else interview.chance_of_yes(question)
    )


def _topic(criterion: Criterion) -> str:
    return criterion.id.replace("_", " ")


# In bytes, so that a prompt fits even a small window.
LONGEST_TASK = 700
LONGEST_PATHS = 150
LONGEST_DESCRIPTION = 160
# The model's opinion is weak, so it moves a weight by a quarter at most, and drops only minor criteria.
WIDEST_CHANGE = 0.25
MINOR_SHARE = 0.1
IRRELEVANT_BELOW = 0.2


def fit(commission: Commission, task: str, ask: Ask) -> Spec:
    rubric = commission.rubric
    paths = clip(", ".join(commission.paths), LONGEST_PATHS)
    interview = Interview(
        ask, render("small_commission.md", task=clip(task.strip(), LONGEST_TASK), paths=paths)
    )
    relevance = {
        criterion.id: interview.chance_of_yes(
            render(
                "small_relevance.md",
                topic=criterion.id.replace("_", " "),
                description=clip(criterion.description, LONGEST_DESCRIPTION),
            )
        )
        for criterion in rubric.criteria
    }
    # Measured against the mean, since a small model leans to yes or to no whatever it is asked.
    usual = fmean(relevance.values())
    guarded = {check.criterion for check in rubric.essentials}
    dropped = {
        item
        for item, share in rubric.shares.items()
        if relevance[item] < IRRELEVANT_BELOW * usual and share <= MINOR_SHARE and item not in guarded
    }

    def weight(item: str) -> float:
        change = max(-WIDEST_CHANGE, min(WIDEST_CHANGE, relevance[item] - usual))
        return float(f"{100 * rubric.shares[item] * (1 + change):.3g}")

    return rubric.model_copy(
        update={
            "task": task or rubric.task,
            "criteria": [
                criterion.model_copy(update={"weight": weight(criterion.id)})
                for criterion in rubric.criteria
                if criterion.id not in dropped
            ],
            "checklist": [check for check in rubric.checklist if check.criterion not in dropped],
        }
    )
