format: 1
name: correctness
description: A solution to a stated task, judged only on whether it works.
criteria:
  - id: correctness
    weight: 100
    description: The solution does what the task asks, for every valid input.
    levels:
      1: It cannot run, or it does not attempt the task.
      2: A common input gives a wrong result, or a required behaviour is missing.
      3: Common inputs work, but a realistic boundary case gives a wrong result.
      4: Realistic inputs work, and only a rare one is in doubt.
      5: Every required behaviour traces to the right result, boundaries included.
    question: Does this code give the right result for every valid input?
    keywords: [return, if, else, for, while, switch, index, length, range, empty, compare, sort, round]
