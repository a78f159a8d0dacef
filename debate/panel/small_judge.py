"""A judge for a small model: one criterion at a time, a few lines and a question with two answers."""

from debate.core.evidence import Citation
from debate.core.snapshot import Finding, Span
from debate.core.spec import Criterion
from debate.core.text import count
from debate.models.model import ContextOverflowError
from debate.panel.case import Ask, Case
from debate.panel.prompts import render
from debate.panel.reply import Reply, Scored
from debate.panel.small_excerpt import Line, candidates, excerpt, flagged, legible_lines, unread
from debate.panel.small_questions import Interview, clip

# Reading is what takes the time, so these bound a turn however large the subject is.
MOST_SUBJECT_TOKENS = 1200
FEWEST_SUBJECT_TOKENS = 150
MOST_CITED_LINES = 4
LONGEST_QUESTION = 300
LONGEST_WARNING = 120


def assess(case: Case, ask: Ask, context_tokens: int) -> tuple[Reply, list[Span]]:
    """The reply and what went unread. Checks go unanswered: such a model cannot tell pass from fail."""
    tokens = min(MOST_SUBJECT_TOKENS, context_tokens * 3 // 5)
    while True:
        try:
            return _assess(case, ask, tokens)
        except ContextOverflowError:
            # Sizes are estimates, and digits or other scripts can take a token for each byte.
            tokens //= 2
            if tokens < FEWEST_SUBJECT_TOKENS:
                raise


def _assess(case: Case, ask: Ask, tokens: int) -> tuple[Reply, list[Span]]:
    lines = legible_lines(case.snapshot)
    # Chosen for all criteria, not just the open ones, so that every seat and round shares one cached prefix.
    shown = excerpt({d.path: lines[d.path] for d in case.snapshot.judged}, case.spec.criteria, tokens)
    task = clip((case.request.task or case.spec.task).strip(), tokens * 2 // 3)
    interview = Interview(ask, render("small_subject.md", task=task, lines=shown))

    judged = [line for document in case.snapshot.judged for line in lines[document.path]]
    assessments, read = [], list(shown)
    for criterion in case.criteria:
        found = flagged(judged, criterion)
        warned = [line for line, _ in found]
        cited = _cited(case, criterion, lines) if case.turn.round else []
        if found:
            evidence = [_weakness(line, finding) for line, finding in found]
            reason = f"Static analysis flags {count(len(found), 'cited line')}."
        else:
            offered = cited or candidates(shown, criterion, case.stance)
            evidence, reason = _point(interview, criterion, offered, explain=bool(cited))
        chance = _chance(interview, case.stance, criterion, found, [c for c in cited if c not in warned])
        scale = case.spec.scale
        score = round(scale.min + chance * (scale.max - scale.min), 2)
        reason += f" The model puts the chance that the criterion is met at {chance:.0%}."
        assessments.append(
            Scored(criterion=criterion.id, evidence=evidence, reason=reason.lstrip(), score=score)
        )
        read += [line for line in cited + warned if line.quote == line.text.strip()]
    return Reply(assessments=assessments), unread(case.snapshot, read)


def _cited(case: Case, criterion: Criterion, lines: dict[str, list[Line]]) -> list[Line]:
    """The lines that the panel's stands rest on, in file order, which tells nothing of who cited them."""
    stands = case.debate.last.stands[criterion.id].values()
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
