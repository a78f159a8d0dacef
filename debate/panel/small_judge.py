"""A judge for a small model: one criterion at a time, a line, a sentence and a yes/no question."""

from debate.core.evidence import Citation
from debate.core.snapshot import Span
from debate.core.spec import Criterion
from debate.models.model import ContextOverflowError
from debate.panel.case import Ask, Case
from debate.panel.prompts import render
from debate.panel.reply import Reply, Scored
from debate.panel.small_excerpt import Line, candidates, excerpt, findings_on, legible_lines, unread
from debate.panel.small_questions import Interview, clip

# Reading is what takes the time, so these bound a turn however large the subject is.
MOST_SUBJECT_TOKENS = 1200
FEWEST_SUBJECT_TOKENS = 150
MOST_CITED_LINES = 4
LONGEST_QUESTION = 300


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

    assessments, read = [], list(shown)
    for criterion in case.criteria:
        cited = _cited(case, criterion, lines) if case.turn.round else []
        offered = cited or candidates(shown, criterion, case.stance)
        assessments.append(_judge(case, criterion, interview, offered, cited))
        read += [line for line in cited if line.quote == line.text.strip()]
    return Reply(assessments=assessments), unread(case.snapshot, read)


def _cited(case: Case, criterion: Criterion, lines: dict[str, list[Line]]) -> list[Line]:
    """The lines that the panel's stands rest on, in file order, which tells nothing of who cited them."""
    stands = case.debate.last.stands[criterion.id].values()
    # Every stand's first line before any stand's second, so that each is heard.
    ranked = sorted((rank, e.path, e.line) for stand in stands for rank, e in enumerate(stand.evidence))
    cited: dict[str, Line] = {}
    for _, path, number in ranked:
        for line in lines[path]:
            if line.number == number and line.citable:
                cited.setdefault(line.quote, line)
    return sorted(list(cited.values())[:MOST_CITED_LINES], key=lambda line: (line.path, line.number))


def _judge(
    case: Case, criterion: Criterion, interview: Interview, offered: list[Line], cited: list[Line]
) -> Scored:
    def question(template: str, **values: object) -> str:
        return render(
            template,
            stance=case.stance,
            topic=criterion.id.replace("_", " "),
            question=clip(criterion.question, LONGEST_QUESTION),
            description=clip(criterion.description, LONGEST_QUESTION),
            **values,
        )

    evidence, reason, notes = [], "No line has enough text to quote.", []
    if offered:
        line = offered[interview.pick(question("small_line.md"), "`", [line.quote for line in offered])]
        notes = [finding.message for finding in findings_on(line, criterion)][:1]
        # Asked what a line does, the model is mostly right. Asked what is wrong with it, it invents a fault.
        reason = interview.sentence(render("small_reason.md", quote=line.quote), "This line")
        # Only a program's finding marks a weakness: the model cannot tell one from a strength.
        evidence = [
            Citation(
                path=line.path,
                line=line.number,
                quote=line.quote,
                shows="weakness" if notes else "context",
                note="".join(notes),
            )
        ]
    chance = interview.chance_of_yes(question("small_score.md", cited=cited, notes=notes))
    scale = case.spec.scale
    score = round(scale.min + chance * (scale.max - scale.min), 2)
    reason += f" The model puts the chance that the criterion is met at {chance:.0%}."
    return Scored(criterion=criterion.id, evidence=evidence, reason=reason, score=score)
