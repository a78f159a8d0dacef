format: 1
name: api
description: Code that serves an HTTP or RPC API, or an API definition, which is judged on what it declares.
criteria:
  - id: correctness
    weight: 30
    facts: [correctness]
    description: Valid requests return the data and make the changes that the task or contract calls for.
    levels:
      1: The main operations cannot work as written.
      2: A common request gives a wrong result, or a required operation is missing.
      3: Common requests work, but a realistic boundary case or concurrent request gives a wrong result.
      4: Realistic requests work, and only a rare, low-impact one does not.
      5: Every required operation traces to the right result, boundaries included.
    question: Does this API give the right result for every valid request?
    keywords: [get, post, put, patch, delete, route, handler, controller, rpc, return, select, insert, update, where, transaction, page]
  - id: security
    weight: 30
    facts: [security, secret]
    description: Callers reach only the data and actions they are entitled to. Count protection that middleware or a gateway is shown to apply.
    levels:
      1: An anonymous caller can run code or queries, or read or change protected data.
      2: A signed-in caller can inject code or queries, exceed their rights or obtain secrets.
      3: A protection is weak, but exploiting it takes unusual conditions.
      4: Nothing is exploitable, though a specific hardening step is missing.
      5: Access, input and output are guarded on every operation that needs it.
    question: Is this API safe from attackers?
    keywords: [auth, authorize, middleware, permission, role, scope, owner, token, jwt, session, password, secret, query, sql, exec, cors, csrf, redirect]
  - id: reliability
    weight: 20
    facts: [error_handling]
    description: Malformed requests, failing dependencies and heavy load have controlled outcomes. Exploits belong to security.
    levels:
      1: One bad request or failed dependency can stop the service or corrupt data.
      2: A likely failure hangs, goes unnoticed or leaves a write half done.
      3: Failures surface, but some input is unchecked or some work is unbounded.
      4: Input is checked and work is bounded, but a rare failure is hard to diagnose.
      5: Bad input is refused early, work is bounded, and every failure reaches the caller and can be traced.
    question: Does this API handle bad requests and errors properly?
    keywords: [try, catch, except, throw, raise, error, err, validate, parse, required, maximum, limit, timeout, retry, rollback, log]
  - id: interface_design
    weight: 10
    description: Names, methods, status codes and message shapes are predictable for a client.
    levels:
      1: Operations contradict the protocol, such as a read that destroys data.
      2: Conventions vary so much that each operation needs its own client logic.
      3: A convention is evident, but a method, status or shape departs from it in a way clients must handle.
      4: The only inconsistencies are cosmetic.
      5: Every operation follows one convention, with shapes that can grow without breaking clients.
    question: Is this API consistent and easy to call?
    keywords: [status, response, request, json, header, path, paths, schema, message, service, version, openapi, content-type, deprecated]
  - id: maintainability
    weight: 10
    facts: [complexity, duplication, dead_code, todo]
    description: A newcomer can add or change an operation. Do not mark a file down for tests that would live elsewhere.
    levels:
      1: What an operation does cannot be worked out by reading it.
      2: Tangled duties or copied definitions make a small change risky.
      3: It can be followed, but one change must be repeated in several places.
      4: Names and structure are clear, with only local blemishes.
      5: Each operation is short and clear, and shared rules and types are defined once.
    question: Is this code easy to read and change?
    keywords: [import, export, class, function, def, func, interface, type, struct, model, repository, components, ref, todo]
checklist:
  - id: operations_present
    criterion: correctness
    question: Is every required operation present (yes if none is specified)?
  - id: no_injection
    criterion: security
    importance: essential
    question: Is request data kept from being run as a query, command or code (yes if nothing is executed)?
  - id: access_enforced
    criterion: security
    importance: essential
    question: Are protected operations closed to callers without the right (yes if there are none, or access is decided in code you cannot see)?
  - id: sensitive_output
    criterion: security
    importance: pitfall
    question: Does a response or log expose sensitive data that its reader should not have?
  - id: input_validated
    criterion: reliability
    question: Is each request value checked for type and range before use (yes if there are none)?
  - id: work_bounded
    criterion: reliability
    question: Is the amount of data that one request can return bounded?
  - id: hidden_failure
    criterion: reliability
    importance: pitfall
    question: Can a failed operation be reported as a success?
  - id: conventional_statuses
    criterion: interface_design
    question: Do the chosen status or error codes keep their usual meaning in the protocol?
