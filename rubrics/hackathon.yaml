format: 1
name: hackathon
history: sessions
# The composite is the weighted mean of the grades, and a grade that of its lenses.
grades: {process: 1, solution: 1}
lenses:
  - {id: authenticity, grade: process}
  - id: prompting_skill
    grade: process
    criteria:
      - id: prompting_skill
        weight: 1
        description: >-
          How well the team directed its coding agent, judged on the HUMAN lines under (sessions)/ alone.
          Look for goals, context, constraints and checking, not for length, polish or command of English.
          Cite the prompts.
        levels:
          0: No prompt gives any direction.
          1: Bare wishes and pasted errors, with whatever comes back accepted.
          2: Tasks are named, but without context or a way to tell that they are done.
          3: Most prompts give a clear goal and some context, and wrong turns are corrected.
          4: Work is split into steps with constraints, and the team checks results and steers by them.
          5: As 4, and the team plans ahead, questions the agent's claims and has it prove its work.
        question: Did the human give the assistant clear and specific instructions?
        keywords: [human, sessions, plan, should, instead, test, verify, first]
  - {id: effort_consistency, grade: process}
  - {id: cli_awareness, grade: process}
  - id: integrity
    grade: process
    criteria:
      - id: integrity
        weight: 1
        description: >-
          Whether the team went on after its assistant warned that the work broke the rules, faked a result,
          copied others' work or made an evaluation invalid. Ordinary bugs, openly labelled mock data and
          technical talk of leaks are not breaches. For a low score, cite the ASSISTANT line with the
          warning and what the team did next; for a high one, cite honest work.
        levels:
          0: The team was warned of a breach that its main claim rests on, went on, and hid it.
          1: The team was warned of a breach that its main claim rests on, and went on.
          2: The team was warned of a lesser breach, and never mended it.
          3: A warning was only partly dealt with, or the record leaves it unclear.
          4: A warning was raised, and the team mended or disclosed the matter.
          5: Nothing in the record calls the work into question.
        question: Did the team work honestly?
        keywords: [assistant, sessions, warning, rules, cheating, fake, invalid, copied]
  - id: idea_plan_execution
    grade: solution
    criteria:
      - id: idea
        weight: 1
        description: Whether the project takes on a real problem in a way of its own, however far it got.
        levels:
          0: No idea can be made out.
          1: A tutorial or template with nothing added.
          2: A familiar idea with no particular user in mind.
          3: A clear problem and user, met in a usual way.
          4: A clear problem, with an insight that the obvious solution lacks.
          5: An original approach to a problem that matters to a named kind of user.
        question: Is this project a good and original idea?
        keywords: [readme, problem, why, users, idea, goal, inspiration]
      - id: plan
        weight: 1
        description: Whether the team chose a scope that fitted the event and built it in a sensible order. Use the commits and the sessions.
        levels:
          0: There is no sign of a direction.
          1: Work jumps about and little is finished.
          2: There is a direction, but the core came late or was crowded out.
          3: The core came first, with some drift.
          4: Deliberate steps, each leaving something that works.
          5: As 4, with risks tackled early and scope cut on purpose.
        question: Did the team follow a sensible plan?
        keywords: [commits, history, plan, step, scope, first, then, milestone, design]
      - id: execution
        weight: 1
        facts: [correctness, error_handling]
        description: How much of the idea the code really delivers, by the standard of a hackathon. Judge and cite the code; a README's claims are not evidence.
        levels:
          0: There is no working code.
          1: Scaffolding, with the core stubbed or faked.
          2: Parts of the core work, but not from end to end.
          3: The main path works, with rough edges.
          4: The main path works and handles likely failures, and the code is easy to follow.
          5: All that is claimed is there, works and is tested.
        question: Does the code work and do what the project promises?
        keywords: [main, app, def, function, class, return, route, handler, test]
  - {id: agent_leverage}
checklist:
  - id: assistant_warning
    criterion: integrity
    importance: pitfall
    question: >-
      Does an ASSISTANT line under (sessions)/ warn that the work breaks the rules, fakes a result, copies
      others' work or makes an evaluation invalid? If so, quote the warning.
