format: 1
name: documentation
description: A README, guide, reference or design document, judged for its intended reader.
criteria:
  - id: accuracy
    weight: 30
    description: The prose agrees with itself and with any code provided. A claim you cannot check is not thereby false.
    levels:
      1: Its central claims are false or describe something that does not exist.
      2: A false or contradictory statement would derail the reader's main task.
      3: The main claims hold, but a wrong or stale detail would cost the reader time.
      4: The only slips are imprecisions that would mislead nobody.
      5: Every checkable statement holds, and figures come with their basis.
    question: Is this text correct and free of contradictions?
    keywords: [default, returns, supports, version, always, never, must, option, parameter, deprecated, since, guarantee, benchmark]
  - id: completeness
    weight: 25
    description: It covers what its reader needs for its stated purpose. Linked pages count, and examples are scored separately.
    levels:
      1: It is a stub, or never says what its subject is.
      2: A step or fact that the main task depends on is missing.
      3: The main task is covered, but a common variation, failure or limit is not.
      4: Only an uncommon question is left unanswered.
      5: Purpose, prerequisites, use and limits are all covered or linked.
    question: Does this text tell readers everything they need?
    keywords: [overview, install, requirements, prerequisites, setup, usage, configuration, limitations, errors, troubleshooting, warning, upgrade, alternatives]
  - id: examples
    weight: 15
    description: Commands, samples or worked cases can be used as written. Text that needs none scores 5.
    levels:
      1: The reader needs an example and there is none.
      2: The main example fails as written.
      3: Examples work only after the reader guesses a value or some setup.
      4: Examples work as written, but an outcome that is not obvious goes unshown.
      5: Each main use has a realistic, self-contained example with a clear outcome, or none is needed.
    question: Does this text give useful examples?
    keywords: [example, sample, quickstart, run, output, result, command, bash, console, curl, import, request, response]
  - id: clarity
    weight: 15
    description: Sentences are plain and exact, and terms are consistent.
    levels:
      1: The intended reader cannot tell what most passages mean.
      2: A key passage is ambiguous or rests on undefined terms.
      3: The meaning is recoverable, but padding or shifting terms force rereading.
      4: It reads easily apart from a few wordy or vague sentences.
      5: Every sentence is clear on first reading and adds something.
    question: Is this text easy to understand?
    keywords: [means, called, refers, definition, term, glossary, note, because, simply, just, obviously, various, etc]
  - id: structure
    weight: 15
    description: Order, headings and links let a reader find an answer quickly.
    levels:
      1: Topics are mixed with no discernible order.
      2: Key information is buried, or steps come out of order.
      3: The order works, but finding one fact takes reading unrelated sections.
      4: It is easy to scan, with one misplaced section or faulty link.
      5: What matters most comes first, and the layout leads straight to the rest.
    question: Is this text well organised?
    keywords: [contents, introduction, summary, section, step, first, next, see, above, below, reference, table, appendix]
checklist:
  - id: matches_source
    criterion: accuracy
    question: Do the names and defaults in the prose match the code provided (yes if none is provided)?
  - id: main_claim_holds
    criterion: accuracy
    importance: essential
    question: Is it free of demonstrably false statements that would defeat the reader's main task?
  - id: harm_flagged
    criterion: completeness
    importance: essential
    question: Is the reader warned of each step that could unexpectedly destroy data or expose secrets (yes if there is none)?
  - id: prerequisites_stated
    criterion: completeness
    question: Are prerequisites stated or linked (yes if there are none)?
  - id: unfinished_text
    criterion: completeness
    importance: pitfall
    question: Is a section left empty or holding placeholder text?
  - id: examples_usable
    criterion: examples
    question: Can each example be used as written once its marked values are filled in (yes if there are none)?
  - id: terms_defined
    criterion: clarity
    importance: optional
    question: Is each project-specific term explained at first use (yes if there are none)?
  - id: purpose_first
    criterion: structure
    question: Does the opening say what the document is about?
