format: 1
name: ranking
description: One of several implementations of the same requirements, scored alone so that they can be ranked.
criteria:
  - id: functionality
    weight: 30
    facts: [correctness, error_handling]
    description: It does what the requirements ask. Use the requirements marked implemented, partial or missing, the test run and the correctness findings. Tests that were not run are not failed tests, and an unread file is not a missing feature.
    levels:
      1: It cannot run, or most requirements are missing.
      2: A central requirement is missing, or a common case gives a wrong result.
      3: The main requirements work, but one is missing or several are partial.
      4: Every requirement is implemented, and only a rare boundary case goes wrong.
      5: Every requirement traces to the right result, boundaries and failures included.
    question: Does this code do everything that the requirements ask?
    keywords: [return, if, else, for, while, raise, throw, error, validate, empty, default, main, route, handler]
  - id: security
    weight: 25
    facts: [security, secret]
    description: Hostile input cannot run commands or queries, gain access or expose secrets. Use the security and secret findings, once the code bears them out, and the protections that you can point to. Code with no such exposure scores 5.
    levels:
      1: An outsider can run code or queries, or take credentials, with no precondition.
      2: An injection, access bypass or secret leak is exploitable given ordinary access.
      3: A protection is weak, but exploiting it takes unusual conditions.
      4: Nothing is exploitable, though a specific hardening step is missing.
      5: Every trust boundary is guarded, or there is none.
    question: Is this code safe from attackers?
    keywords: [password, secret, token, auth, input, eval, exec, execute, shell, subprocess, query, sql, path, pickle, html, random, hash, verify, unsafe]
  - id: tests
    weight: 20
    description: The tests would catch a broken requirement. Use the test run's counts and the test files, noting what is asserted, what is mocked and what set-up is repeated. Tests that were not run are not failed tests; judge them by reading.
    levels:
      1: There are no tests, or none asserts anything about the real code.
      2: Most requirements have no test, or a test was run and failed.
      3: The main paths are tested, but errors and boundaries are not, or mocks stand in for the logic.
      4: Nearly every requirement is tested, errors included, with a small gap or repeated set-up.
      5: Every requirement has a test of real behaviour, with errors and boundaries, and set-up is shared.
    question: Is this code thoroughly tested?
    keywords: [test, assert, expect, raises, fixture, parametrize, mock, patch, stub, setup, describe, skip, pytest, unittest]
  - id: overengineering
    weight: 15
    facts: [complexity, duplication]
    description: It is no more elaborate than the requirements need; less abstraction, configuration and defensive code scores higher. Use the complexity and duplication findings, and its size against what was asked.
    levels:
      1: Layers and indirection hide the logic, and most of the code serves no requirement.
      2: Several interfaces, factories or options have a single use or none.
      3: One needless layer, option or run of impossible checks slows the reader.
      4: It is direct, with only a small piece of needless generality.
      5: Every abstraction and option serves a requirement.
    question: Is this code simple and direct, without needless layers?
    keywords: [class, abstract, interface, protocol, factory, strategy, registry, manager, provider, builder, adapter, plugin, config, options, generic]
  - id: dead_code
    weight: 10
    facts: [dead_code, todo]
    description: Everything in it is used; less dead code scores higher. Use the findings of unused imports, functions and variables, TODOs and commented-out code. A public name that the requirements ask for is not dead.
    levels:
      1: Unused or commented-out code makes up much of it.
      2: Several unused functions or classes, or unfinished stubs, are left in.
      3: An unused function, a commented-out block or a few TODOs are left in.
      4: Only a stray import, variable or TODO is left in.
      5: Nothing is unused, commented out or left to do.
    question: Is this code free of unused code and leftover TODOs?
    keywords: [todo, fixme, hack, unused, legacy, deprecated, old, pass, import, def, function, notimplementederror]
