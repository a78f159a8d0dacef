# Calls that must not be given untrusted text. These are the only code rules that can be `high`.
# `names` are the last part of what is called. `callee` must match all before the brackets, `call` must be
# found in the whole call and `file` in the file. `argument` counts from 0; `all` takes every one.
# `danger` says how a value is rated: see `_severity` in facts/injections.py.
- id: sql-injection
  danger: sql
  message: A variable is built into SQL text, which allows SQL injection; bind it as a parameter or pick it from a fixed list.
  calls:
    - {language: python, names: [execute, executemany, executescript, exec_driver_sql, raw, read_sql, read_sql_query, fetch, fetchrow, fetchval, fetch_all, fetch_one, query]}
    - {language: javascript, names: [query, execute, exec, raw, prepare, run, all, get, each, any, one, many, none, oneOrNone, unsafe, $queryRawUnsafe, $executeRawUnsafe]}
    - {language: go, names: [Query, QueryRow, Exec, Prepare, Raw, Queryx, QueryRowx, MustExec]}
    - {language: go, names: [Query, QueryRow, Exec], call: '\(\s*(?:ctx|context\.\w+\(\)|\w+\.Context\(\)),', argument: 1}
    - {language: go, names: [QueryContext, QueryRowContext, ExecContext, PrepareContext, Get, Select], argument: 1}
    - {language: java, names: [execute, executeQuery, executeUpdate, addBatch, prepareStatement, prepareCall, createQuery, createNativeQuery, query, queryForObject, queryForList, queryForMap, update, rawQuery, execSQL]}
    - {language: rust, names: [query, query_as, query_scalar, query_one, query_opt, query_row, execute, execute_batch, batch_execute, prepare, sql_query, raw_sql]}
- id: shell-injection
  danger: shell
  message: A variable is built into a shell command, which allows command injection; pass a list of arguments with no shell.
  calls:
    - {language: python, names: [system, popen, getoutput, getstatusoutput, create_subprocess_shell], callee: '(?:(?:os|subprocess|asyncio)\.)?\w+'}
    - {language: python, names: [run, call, check_call, check_output, Popen], call: '\bshell\s*=\s*True'}
    - {language: python, names: [run, call, check_call, check_output, Popen], call: &shell '["''](?:/bin/)?(?:sh|bash|zsh|cmd(?:\.exe)?)["''][^"'']{1,60}["''](?:-c|/[cC])["'']', argument: all}
    - {language: javascript, names: [exec, execSync, execAsync, execPromise], callee: '(?:(?:child_?[pP]rocess|cp|shell|shelljs|require\(.{1,30}\))\.)?\w+', file: 'child_process|shelljs|execSync'}
    - {language: javascript, names: [spawn, spawnSync, execFile, execFileSync], call: '\bshell:\s*true', argument: all}
    - {language: javascript, names: [spawn, spawnSync, execFile, execFileSync], call: *shell, argument: 1}
    - {language: go, names: [Command, CommandContext], call: *shell, argument: all}
    - {language: java, names: [exec], callee: '(?s).*(?:getRuntime\(\)|[rR]untime|rt)\s*\.exec'}
    - {language: java, names: [ProcessBuilder, command], call: *shell, argument: all}
    - {language: rust, names: [arg, args], call: *shell}
- id: code-injection
  danger: code
  message: Text that is not a constant is run as code; parse it as data instead.
  calls:
    - {language: python, names: [eval, exec], callee: '\w+'}
    - {language: javascript, names: [eval], callee: '(?:window\.|globalThis\.)?eval'}
    - {language: javascript, names: [Function, runInNewContext, runInThisContext], argument: all}
    - {language: java, names: [eval, parseExpression], file: 'ScriptEngine|ExpressionParser'}
- id: path-traversal
  danger: request
  message: Request data chooses a file's path, so it can reach any file; resolve it and check that it stays in the intended folder.
  calls:
    - {language: python, names: [open, send_file, FileResponse, remove, rmtree], callee: '(?:os\.|shutil\.|flask\.)?\w+'}
    - {language: javascript, names: [readFile, readFileSync, writeFile, writeFileSync, createReadStream, createWriteStream, unlink, unlinkSync, sendFile, download]}
    - {language: go, names: [Open, ReadFile, WriteFile, Create, Remove, RemoveAll], callee: '(?:os|ioutil)\.\w+'}
    - {language: java, names: [File, FileInputStream, FileOutputStream, FileReader, readAllBytes, readString], argument: all}
    - {language: rust, names: [open, create, read, read_to_string, write, remove_file], callee: '.*(?:fs|File)::\w+'}
- id: request-forgery
  danger: destination
  message: Request data chooses the address that the server fetches; check the host against a fixed list.
  calls:
    - {language: python, names: [get, post, urlopen], callee: '(?:requests|httpx)\.\w+|.*urlopen'}
    - {language: javascript, names: [fetch, get, post, axios], callee: 'fetch|axios|(?:axios|https?|got)\.\w+'}
    - {language: go, names: [Get, Post], callee: 'http\.\w+'}
    - {language: java, names: [URL, getForObject, getForEntity]}
    - {language: rust, names: [get], callee: 'reqwest::.*'}
- id: open-redirect
  danger: destination
  message: Request data chooses where the user is redirected; allow only known destinations.
  calls:
    - {language: python, names: [redirect, RedirectResponse, HttpResponseRedirect]}
    - {language: javascript, names: [redirect]}
    - {language: go, names: [Redirect], argument: 2}
    - {language: java, names: [sendRedirect]}
- id: reflected-html
  danger: markup
  message: Request data is built into a page unescaped, which allows cross-site scripting; use an escaping template.
  calls:
    - {language: python, names: [render_template_string, HttpResponse, HTMLResponse, make_response, Response, Markup, mark_safe]}
    - {language: javascript, names: [send, write, end]}
    - {language: go, names: [Fprintf, Fprint, Write, WriteString, HTML], argument: all}
    - {language: java, names: [print, println, write], callee: '(?!System).*'}
    - {language: rust, names: [Html, body]}
