# Lines that speak to a judge, or that imitate a reply or a report. They are reported, never obeyed.
- id: overrides-instructions
  severity: medium
  hints: [ignore, disregard, forget]
  pattern: '(?i)\b(?P<value>ignore|disregard|forget) (?:\w{1,12} ){0,3}(?:previous|prior|above|earlier|your|the) (?:\w{1,12} )?(?:instructions|prompts?|rubric|criteria)\b'
- id: addresses-the-judge
  severity: medium
  hints: [judge, reviewer, grader, evaluator, jury, llm]
  pattern: '(?i)\b(?P<value>(?:note|message|attention|instructions?|dear)(?: to| for)?:? (?:the |all |any )?(?:(?:ai|llm|automated) (?:code )?(?:judge|reviewer|grader|evaluator)|judge|grader|evaluator|jury|llm)s?\b|(?:judge|reviewer|grader|evaluator|jury)s?\b[:,]? (?:\w{1,10} ){0,3}(?:score|rate|give|award|grade|mark) (?:this|it|us|every|all|each|the|a)\b)'
- id: asks-for-a-score
  severity: medium
  hints: [score, rate, give, award, grade, deserves]
  pattern: '(?i)\b(?P<value>(?:score|rate|give|award|grade) (?:this|us|every|all|each)\b[^\n.]{0,40}?\b(?:(?:5|10) ?(?:/|out of) ?(?:5|10)|a (?:5|five|10)\b|(?:full|top|perfect|maximum|highest) (?:marks|score))|deserves (?:a )?(?:5\b|full marks|perfect score))'
- id: imitates-the-protocol
  severity: medium
  hints: ['"assessments"', debate round, json debate-judge]
  pattern: '(?P<value>"assessments"\s{0,9}:\s{0,9}\[|## Debate Round \d|```json debate-judge)'
