"""A meta-judge for a small model, which cannot write a spec but can weigh the items of a rubric."""

from statistics import fmean

from debate.core.request import Commission
from debate.core.spec import Spec
from debate.panel.case import Ask
from debate.panel.prompts import render
from debate.panel.small_questions import Interview, clip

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
