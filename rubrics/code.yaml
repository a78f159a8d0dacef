format: 1
name: code
description: Source code in any language, reviewed as it would be before a merge.
criteria:
  - id: correctness
    weight: 35
    facts: [correctness]
    description: Valid input, boundary cases included, gives the result that the task or the evident intent calls for.
    levels:
      1: It cannot run, or its main purpose is not implemented.
      2: A common case gives a wrong result, or a required behaviour is missing.
      3: Common cases work, but a realistic boundary case or interleaving gives a wrong result.
      4: Realistic cases work, and only a rare, low-impact one does not.
      5: Every required behaviour traces to the right result, boundaries included.
    question: Does this code give the right result for every valid input?
    keywords: [return, if, else, for, while, switch, index, length, range, empty, compare, sort, round, lock, await]
  - id: security
    weight: 20
    facts: [security, secret]
    description: Hostile input cannot run commands, gain access or expose secrets. Code with no such exposure scores 5.
    levels:
      1: An outsider can run code or queries, or take credentials, with no precondition.
      2: An injection, access bypass or secret leak is exploitable given ordinary access.
      3: A protection is weak, but exploiting it takes unusual conditions.
      4: Nothing is exploitable, though a specific hardening step is missing.
      5: Every trust boundary is guarded, or there is none.
    question: Is this code safe from attackers?
    keywords: [password, secret, token, auth, input, eval, exec, shell, subprocess, query, sql, path, pickle, html, random, hash, verify, unsafe, strcpy]
  - id: robustness
    weight: 15
    facts: [error_handling]
    description: Invalid input and failed operations are reported, and leave state and resources in order.
    levels:
      1: An ordinary failure loses or corrupts data.
      2: A likely failure is hidden, hangs, or is reported as success.
      3: Likely failures surface, but one leaks a resource or leaves work half done.
      4: Failures surface and are cleaned up, but an error lacks the context to act on it.
      5: Every plausible failure is handled or passed on with its cause, or nothing can fail.
    question: Does this code handle errors properly?
    keywords: [try, catch, except, finally, raise, throw, error, err, panic, unwrap, defer, close, timeout, retry, rollback, validate]
  - id: maintainability
    weight: 20
    facts: [complexity, duplication, dead_code, todo]
    description: A newcomer can understand, test and change it. Do not mark a file down for tests that would live elsewhere.
    levels:
      1: Its intent cannot be recovered without running it.
      2: Tangled duties, hidden state or copied logic make a small change risky.
      3: It can be followed, but a misleading name, long function or needless layer slows the reader.
      4: Names and structure are clear, with only local blemishes.
      5: Each unit has one job, follows the language's idiom and can be tested alone.
    question: Is this code easy to read and change?
    keywords: [class, def, function, func, fn, interface, struct, type, import, export, public, static, global, todo, fixme]
  - id: efficiency
    weight: 10
    description: Time, memory and I/O suit the likely size of the input.
    levels:
      1: It exhausts time or memory on ordinary input.
      2: Avoidable growth in cost makes it unusable on large but realistic input.
      3: It copes, but repeats costly work or I/O on a main path.
      4: The only waste is small or off the main path.
      5: Algorithms and data structures fit the job, with no needless work.
    question: Does this code avoid slow or wasteful work?
    keywords: [for, while, loop, sort, map, filter, append, copy, clone, cache, batch, stream, read, fetch, query, sleep]
checklist:
  - id: main_path_works
    criterion: correctness
    importance: essential
    question: Is the main path free of defects that make it fail on typical valid input?
  - id: boundaries_hold
    criterion: correctness
    question: Do empty, first, last and largest valid values, where they apply, give the right result?
  - id: no_injection
    criterion: security
    importance: essential
    question: Is untrusted input kept from being run as a query, command or code (yes if there is none)?
  - id: embedded_secret
    criterion: security
    importance: pitfall
    question: Is a real credential written in the source?
  - id: hidden_failure
    criterion: robustness
    importance: pitfall
    question: Is an error that the caller needs to know of discarded?
  - id: resources_released
    criterion: robustness
    question: Are files, locks and connections released on every path (yes if there are none)?
  - id: honest_names
    criterion: maintainability
    question: Do names describe what the code really does?
  - id: cost_scales
    criterion: efficiency
    importance: optional
    question: Is costly work that could be done once kept out of loops (yes if there is none)?
