# Faults that show in one place. A rule runs only on a file that holds one of its `hints`, in any case.
# It has a `match` (an ast-grep rule) or a `pattern` (a regular expression, which must start in code, or in a
# string if `in_string`). `file` must be found somewhere in the file, `then` later in the same function, and
# `unless` must not be on the line. With no `languages` it is for all. The default severity is medium.
- id: swallowed-error
  category: error_handling
  languages: [javascript, java]
  hints: [catch]
  pattern: '\bcatch\s{0,9}(?:\([^()]{0,200}\)\s{0,99})?\{\s*+\}|\.catch\((?:\(\w{0,20}\)|\w{1,20}) ?=> ?\{\s*+\}\)'
  message: &swallowed An error is caught and dropped, so a failure looks like success; handle it, report it or let it rise.
- id: swallowed-error
  category: error_handling
  languages: [python]
  hints: [except]
  pattern: '\bexcept(?: \(?(?:Base)?Exception\)?(?: as \w+)?)?:\s*+(?:pass\b|continue\b|\.\.\.)'
  message: *swallowed
- id: swallowed-error
  category: error_handling
  languages: [go, rust]
  hints: [err]
  pattern: '\berr != nil \{\s*+\}|\bErr\(_\w{0,20}\) => (?:\{\s*+\}|\(\))'
  message: *swallowed
- id: discarded-error
  category: error_handling
  languages: [go]
  hints: ['_ ']
  pattern: '(?:, _ :?=|\b_ =) [\w.]{0,60}\b(?:Atoi|Parse\w{0,9}|Open|Create|Read\w{0,9}|Write\w{0,9}|Query\w{0,9}|Exec\w{0,9}|Marshal|Unmarshal|Output|Get|Do)\('
  message: The error from this call is thrown away; check it before using the result.
- id: stack-trace-only
  category: error_handling
  languages: [java]
  hints: [printstacktrace]
  pattern: '\bcatch ?\([^()]{0,200}\)\s{0,99}\{\s*+\w+\.printStackTrace\(\);\s*+\}'
  message: The error is only printed and the work carries on; handle it or throw it.
- id: unwrapped-failure
  category: error_handling
  severity: low
  languages: [rust]
  hints: [unwrap()]
  pattern: '(?:\.parse(?:::<\w+>)?\(\)|\b(?:File::open|read_to_string|from_str)\([^()]{0,100}\)|\.await)\s{0,40}\.unwrap\(\)'
  message: An ordinary failure panics here; return the error with `?`.
- id: no-timeout
  category: error_handling
  severity: low
  languages: [python]
  hints: [requests.]
  match: {kind: call, has: {field: function, regex: '^requests\.(get|post|put|patch|delete)$'}, not: {regex: 'timeout|\*\*'}}
  message: This request can wait for ever; give it a timeout.
- id: leaked-stack
  category: security
  hints: [.stack, format_exc]
  pattern: '\b(?:json|send|jsonify)\([^;\n]{0,100}(?:\b(?:e|err|error)\.stack\b|format_exc\(\))'
  message: A stack trace is sent to the client; log it and send a plain message.
- id: tls-unchecked
  category: security
  hints: [verify, unauthorized, cert_none, unverified, accept_invalid, hostname]
  pattern: '\b(?:verify ?= ?False|check_hostname ?= ?False|verify_mode = ssl\.CERT_NONE|_create_unverified_context\(|rejectUnauthorized: ?false|NODE_TLS_REJECT_UNAUTHORIZED ?= ?.?0|InsecureSkipVerify ?[:=] ?true|danger_accept_invalid_\w+\(true|NoopHostnameVerifier[.(]|ALLOW_ALL_HOSTNAME_VERIFIER)'
  message: Verification is switched off, so anyone can pose as the other side; leave it on and trust the right certificate.
- id: weak-password-hash
  category: security
  hints: [md5, sha1, sha-1, sha256, sha-256]
  pattern: '(?i)\b(?:(?:md5|sha1|sha256)(?:Hex|\.Sum\d{0,3}|::compute|::digest)?\(|(?:createHash|getInstance)\(["''](?:md5|sha-?1|sha-?256)["''])(?=[^\n]{0,100}(?:passw|pwd)|(?:[^\n]{0,200}\n){1,2}[^\n]{0,60}(?:update|digest)\((?:passw|pwd))'
  message: A fast hash is used on a password, so a leak is cheap to crack; use argon2, scrypt or bcrypt.
- id: weak-cipher
  category: security
  hints: [ecb, '"des', des.new, rc4, createcipher(, '"aes"']
  pattern: '\b(?:MODE_ECB\b|modes\.ECB\(|createCipher\(|(?:des|rc4)\.NewCipher\(|Cipher\.getInstance\("(?:DES|RC4|AES"|AES/ECB))'
  message: This cipher or mode does not protect the data; use an authenticated one such as AES-GCM.
- id: guessable-token
  category: security
  hints: [random, rand.]
  pattern: '(?i)(?:token|secret|password|nonce|otp|session_?id|salt|reset_?code) ?:?= ?[^\n]{0,80}\b(?:Math\.random\(|random\.(?:random|randint|choices?|getrandbits)\(|rand\.Intn\(|new Random\()'
  message: A secret comes from a predictable generator; use the cryptographic one.
- id: unsafe-deserialisation
  category: security
  hints: [pickle, marshal.l, yaml., unserialize, objectinputstream, xmldecoder]
  pattern: '\b(?:(?:pickle|cPickle|marshal)\.loads?\(|yaml\.unsafe_load\(|unserialize\(|new (?:ObjectInputStream|XMLDecoder)\()'
  message: &deserialise This format can run code while it loads; use JSON or a safe loader for anything untrusted.
- id: unsafe-deserialisation
  category: security
  languages: [python]
  hints: [yaml.load]
  match: {kind: call, has: {field: function, regex: '^yaml\.load(_all)?$'}, not: {regex: 'SafeLoader|BaseLoader'}}
  message: *deserialise
- id: html-injection
  category: security
  languages: [javascript]
  hints: [html, document.write]
  pattern: '(?:\.(?:inner|outer)HTML ?\+?=(?!=)|\b__html:|\bdocument\.write\(|\.insertAdjacentHTML\([^,]{1,20},)\s*+(?!(?:"[^"\n]{0,999}"|''[^''\n]{0,999}''|`[^`$]{0,9999}`)(?! ?\+))'
  unless: '(?i)sanitiz|sanitis|escape'
  message: A variable is put into the page as HTML, which allows cross-site scripting; set it as text or sanitise it.
- id: html-injection
  category: security
  languages: [python]
  hints: [request., route(]
  pattern: '\breturn f["'']{1,3}[^\n<]{0,80}<(?:h\d|p|div|html|b|a|li|span)\b[^\n{]{0,200}\{'
  unless: escape
  message: A variable is built into the returned HTML, which allows cross-site scripting; use an escaping template.
- id: unverified-token
  category: security
  hints: [verify_signature, algorithm, ignoreexpiration, parseunverified]
  pattern: '\boptions ?= ?\{["'']verify_signature["'']: ?False|\balgorithms? ?[:=] ?\[?["'']none["'']|\bignoreExpiration: ?true|\.ParseUnverified\('
  message: A token is accepted without full verification; check its signature and expiry.
- id: debug-server
  category: security
  languages: [python]
  hints: [debug=true]
  pattern: '\bapp\.run\([^\n]{0,100}debug=True'
  message: The debugger lets any visitor run code; turn it on only from a development setting.
- id: open-cors
  category: security
  hints: [credentials]
  pattern: '\b(?:origin: ?(?:true|["'']\*["''])|allow_origins ?= ?\[["'']\*["'']\])'
  file: 'credentials ?[:=] ?[tT]rue'
  message: Any site may call this with the user's credentials; list the allowed origins.
- id: exposed-cookie
  category: security
  hints: [httponly]
  pattern: '(?i)\bhttponly ?[:=(] ?false'
  message: Scripts can read this cookie; make it HttpOnly.
- id: logged-password
  category: security
  hints: [password]
  pattern: '\b(?:console|log|logger|logging)\.\w{1,9}\([^\n]{0,120}(?:[,+{] ?)(?:\w{1,20}\.){0,3}password ?[,)}]'
  message: A password is written to the log; leave it out.
- id: mass-assignment
  category: security
  hints: [req.body, '**request']
  pattern: '\.(?:create|insert|insertOne|update)\((?:\{ ?data: )?req\.body[ ,)]|\bObject\.assign\(\w+, ?req\.body\)|\(\*\*request\.(?:json|form|data|POST)\b'
  message: The whole request body is stored, so a client can set any field; pick the allowed ones.
- id: all-columns-sent
  category: security
  hints: ['select *', 'returning *']
  in_string: true
  pattern: '(?i)\b(?:select \* from|returning \*)'
  then: '\b(?:(?:res|reply|response|c|ctx|Response|NextResponse)(?:\.status\(\d+\))?\.(?:json|send|JSON)|jsonify|JsonResponse|JSONResponse|\.Encode|ResponseEntity\.ok|Json)\([^\n]{0,60}\b(?:rows?|results?|users?|records?|data)(?:\.rows)?(?:\[0\])?\s?[,)}]'
  message: Every column is selected and the rows are sent in the response, which leaks private ones such as password hashes; name the columns.
- id: first-page-skipped
  category: correctness
  hints: [page]
  pattern: '(?i)\b(?:page(?:_?(?:num|number|no))? ?\* ?(?:\w{1,20}\.)?(?:limit|size|page_?size|per_?page)|(?:limit|size|page_?size|per_?page) ?\* ?page)\b(?! ?-)'
  file: '(?i)\bpage(?:_?(?:num|number|no))?\b[^\n]{0,80}(?:(?:min|default|unwrap_or|Query)\(1\b|(?:\|\||\?\?|[=,<]| or) ?["'']?1\b)'
  unless: '(?i)\b(?:end\w*|stop|last|total\w*|has_?(?:more|next))\b|- ?1\b'
  message: Pages count from 1 but the offset is page times size, so the first page is never shown; use (page - 1) * size.
- id: past-the-end
  category: correctness
  languages: [javascript, java, go]
  hints: ['<=']
  pattern: '\b(\w{1,20}) :?= 0; \1 <= (?:([\w.]{1,40})\.(?:length|size\(\))|len\(([\w.]{1,40})\)); (?s:.{0,300}?)(?:\2|\3)(?:\[\1\]|\.(?:get|charAt)\(\1\))'
  message: The loop runs one step past the last element; compare with `<`.
- id: unawaited-loop
  category: correctness
  languages: [javascript]
  hints: [foreach(async]
  pattern: '\.forEach\(async\b'
  message: forEach does not wait for its callbacks, so their work and errors are lost; use for...of or Promise.all.
- id: nan-comparison
  category: correctness
  hints: [nan]
  pattern: '[!=]==? ?(?:Double\.|Number\.|math\.|np\.|f64::)?(?:NaN|NAN|(?<=\.)nan)\b'
  message: Nothing equals NaN, so this comparison never varies; use the is-NaN function.
- id: string-identity
  category: correctness
  languages: [java]
  hints: ['= "']
  pattern: '[!=]= "'
  message: Strings are compared by identity; use equals().
- id: assignment-as-condition
  category: correctness
  languages: [javascript, java]
  hints: [if]
  pattern: '\bif ?\([\w.]{1,60} = (?:true|false|null|\d+|"[^"\n]{0,60}"|''[^''\n]{0,60}'')\)'
  message: The condition assigns instead of comparing; use an equality operator.
- id: unimplemented
  category: todo
  hints: ['todo!', 'unimplemented!', not implemented]
  pattern: '\b(?:todo|unimplemented)!\(|\b(?:panic|throw new \w{1,40})\(["''](?i:not implemented)'
  message: This path fails because it was never written; implement it or remove it.
