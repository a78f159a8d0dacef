# How each language's syntax tree is read. Unless noted, values are kinds of node in its tree-sitter grammar.
# `assignments` names the fields that hold the target and the value. `test_case` and `input` are regular
# expressions: the start of a test, and an expression whose value comes from outside the program.
# `bindings` is like `assignments`, for the other nodes that define a name: fields, constants and aliases.
# `private` selects the names of declarations that nothing outside can use, by the noun for them.
- name: Python
  id: python
  grammars: {.py: python, .pyw: python, .ipynb: python}
  functions: [function_definition]
  types: [class_definition]
  branches: [if_statement, elif_clause, for_statement, while_statement, except_clause, case_clause,
    conditional_expression, boolean_operator, for_in_clause, if_clause]
  comments: [comment]
  strings: [string]
  calls: [call]
  nesting: [binary_operator, attribute, subscript, unary_operator, not_operator, lambda, await,
    parenthesized_expression, list, tuple, set, dictionary]
  guards: [if_statement, assert_statement]
  assignments:
    assignment: [left, right]
    augmented_assignment: [left, right]
    named_expression: [name, value]
    for_statement: [left, right]
  test_case: '\bdef test'
  input: '(?:self\.|flask\.)?(?:request|req)\.(?:args|form|values|json|get_json|get_data|data|body|files|cookies|headers|GET|POST|query|query_params|path_params|match_info)\b|sys\.(?:argv|stdin)\b|(?:raw_)?input\(|\w+\.parse_args\(|self\.get_argument\('
  private:
    function: {kind: identifier, regex: '^_[a-zA-Z]', inside: {kind: function_definition, field: name, inside: {kind: module}}}
- name: JavaScript
  id: javascript
  grammars: {.js: javascript, .jsx: javascript, .mjs: javascript, .cjs: javascript}
  <<: &script
    functions: [function_declaration, function_expression, arrow_function, method_definition,
      generator_function_declaration]
    branches: [if_statement, for_statement, for_in_statement, while_statement, do_statement, catch_clause,
      switch_case, ternary_expression]
    comments: [comment]
    strings: [string, template_string, regex]
    calls: [call_expression, new_expression]
    nesting: [binary_expression, member_expression, subscript_expression, unary_expression, await_expression,
      parenthesized_expression, array, object, statement_block]
    guards: [if_statement]
    assignments:
      variable_declarator: [name, value]
      assignment_expression: [left, right]
      augmented_assignment_expression: [left, right]
      for_in_statement: [left, right]
    test_case: '(?<![\w.])(?:it|test)(?:\.(?:each|only|concurrent))?\('
    input: '(?:req|request|ctx|ctx\.request|c\.req)\??\.(?:query|body|params?|headers?|cookies|url|json|formData|nextUrl)\b|process\.(?:argv|stdin)\b|event\.(?:body|queryStringParameters|pathParameters)\b|(?:window\.|document\.)?location\.(?:hash|search)\b|(?:\w+\.)?searchParams\.get\(|prompt\('
    private:
      import:
        kind: identifier
        not: {regex: '^(React|h)$'}
        any:
          - inside: {any: [{kind: import_clause}, {kind: namespace_import}]}
          - {inside: {kind: import_specifier}, nthChild: {position: 1, reverse: true}}
      variable:
        kind: identifier
        inside:
          kind: variable_declarator
          field: name
          inside: {inside: {any: [{kind: statement_block}, {kind: program}]}, any: [{kind: lexical_declaration}, {kind: variable_declaration}]}
      function: {kind: identifier, inside: {kind: function_declaration, field: name, inside: {any: [{kind: statement_block}, {kind: program}]}}}
  types: [class_declaration]
  bindings: {pair: [key, value], field_definition: [property, value]}
- name: TypeScript
  id: javascript
  grammars: {.ts: typescript, .mts: typescript, .cts: typescript, .tsx: tsx}
  <<: *script
  types: [class_declaration, abstract_class_declaration, interface_declaration, enum_declaration, type_alias_declaration]
  bindings: {pair: [key, value], public_field_definition: [name, value]}
- name: Go
  id: go
  grammars: {.go: go}
  functions: [function_declaration, method_declaration, func_literal]
  types: [type_spec]
  branches: [if_statement, for_statement, expression_case, type_case, communication_case]
  comments: [comment]
  strings: [interpreted_string_literal, raw_string_literal]
  calls: [call_expression]
  nesting: [binary_expression, selector_expression, index_expression, unary_expression,
    parenthesized_expression, literal_value, block]
  guards: [if_statement]
  assignments:
    short_var_declaration: [left, right]
    assignment_statement: [left, right]
    var_spec: [name, value]
    const_spec: [name, value]
    range_clause: [left, right]
  bindings: {type_alias: [name, type]}
  test_case: '\bfunc (?:Test|Fuzz)(?!Main\b)'
  input: '(?:r|req|request)\.(?:URL|FormValue|PostFormValue|PathValue|Form|PostForm|Header|Body)\b|(?:c|ctx)\.(?:Query|DefaultQuery|QueryParam|Params?|PostForm|FormValue|GetHeader)\("|mux\.Vars\(|chi\.URLParam\(|os\.(?:Args|Stdin)\b|flag\.Args?\('
  private:
    function: {kind: identifier, regex: '^[a-z]', inside: {kind: function_declaration, field: name}}
- name: Java
  id: java
  grammars: {.java: java}
  functions: [method_declaration, constructor_declaration]
  types: [class_declaration, interface_declaration, enum_declaration, record_declaration]
  branches: [if_statement, for_statement, enhanced_for_statement, while_statement, do_statement, catch_clause,
    switch_label, ternary_expression]
  comments: [line_comment, block_comment]
  strings: [string_literal]
  calls: [method_invocation, object_creation_expression]
  nesting: [binary_expression, field_access, array_access, unary_expression, parenthesized_expression,
    array_initializer, lambda_expression, block]
  guards: [if_statement]
  assignments:
    variable_declarator: [name, value]
    assignment_expression: [left, right]
    enhanced_for_statement: [name, value]
  test_case: '@(?:Test|ParameterizedTest)\b'
  input: '(?:req|request)\.get(?:Parameter\w*|Header|QueryString|Cookies|InputStream|Reader|PathInfo)\(|System\.in\b|ctx\.(?:queryParam|pathParam|formParam|body)\('
  private:
    import: {kind: identifier, inside: {kind: scoped_identifier, field: name, inside: {kind: import_declaration, not: {has: {kind: asterisk}}}}}
    variable: {kind: identifier, inside: {kind: variable_declarator, field: name, inside: {kind: local_variable_declaration}}}
    method:
      kind: identifier
      not: {regex: '^(read|write)(Object|Resolve|Replace)'}
      inside: {kind: method_declaration, field: name, has: {kind: modifiers, regex: '^private'}}
- name: Rust
  id: rust
  grammars: {.rs: rust}
  functions: [function_item]
  types: [struct_item, enum_item, trait_item]
  branches: [if_expression, for_expression, while_expression, match_arm]
  comments: [line_comment, block_comment]
  strings: [string_literal, raw_string_literal]
  calls: [call_expression]
  nesting: [binary_expression, field_expression, index_expression, unary_expression, reference_expression,
    parenthesized_expression, array_expression, tuple_expression, closure_expression, token_tree, block]
  guards: [if_expression]
  assignments:
    let_declaration: [pattern, value]
    let_condition: [pattern, value]
    assignment_expression: [left, right]
    compound_assignment_expr: [left, right]
    for_expression: [pattern, value]
  bindings: {const_item: [name, value], static_item: [name, value], type_item: [name, type]}
  test_case: '#\[(?:\w+::)?(?:rs)?test\b'
  input: '(?:std::)?(?:env::args|(?:io::)?stdin)\(|(?:req|request)\.(?:match_info|query_string|headers|uri|param)\('
  private:
    variable: {kind: identifier, inside: {kind: let_declaration, field: pattern}}
    function:
      kind: identifier
      inside:
        kind: function_item
        field: name
        inside: {kind: source_file}
        not: {any: [{has: {kind: visibility_modifier}}, {follows: {kind: attribute_item}}]}
