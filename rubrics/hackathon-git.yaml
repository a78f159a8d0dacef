format: 1
name: hackathon-git
# For events that do not record agent sessions: commits and code alone.
history: git
grades: {process: 1, solution: 2}
lenses:
  - {id: authenticity, grade: process}
  - {id: effort_consistency, grade: process}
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
        description: Whether the team chose a scope that fitted the event and built it in a sensible order. Use the commits.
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
