# The group named `value` is masked. A rule is run only on text that holds one of its `hints`, in any case.
# `high` is for formats that only a real credential has; a guess from a variable's name is `medium`.
# Transcripts are JSON, so a token may follow a written-out \n, and a quote may have a backslash before it.
- id: private-key
  severity: high
  hints: [private key]
  pattern: '-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?P<value>(?:[A-Za-z0-9+/=\s\\"'',:]|-(?!----)){40,}+)'
- id: aws-access-key
  severity: high
  hints: [akia, asia]
  pattern: '(?:\b|(?<=\\[nrt]))(?P<value>(?:AKIA|ASIA)[A-Z0-9]{16})\b'
- id: github-token
  severity: high
  hints: [ghp_, gho_, ghu_, ghs_, ghr_, github_pat_]
  pattern: '(?:\b|(?<=\\[nrt]))(?P<value>gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255})'
- id: gitlab-token
  severity: high
  hints: [glpat-]
  pattern: '(?:\b|(?<=\\[nrt]))(?P<value>glpat-[\w-]{20,255})'
- id: model-provider-key
  severity: high
  hints: [sk-, hf_, gsk_]
  pattern: '(?:(?<![\w-])|(?<=\\[nrt]))(?P<value>sk-(?=[\w-]{0,80}\d)[\w-]{20,255}|(?:hf|gsk)_[A-Za-z0-9]{30,255})'
- id: google-api-key
  severity: high
  hints: [aiza]
  pattern: '(?:\b|(?<=\\[nrt]))(?P<value>AIza[\w-]{35})'
- id: stripe-key
  severity: high
  hints: [k_live_]
  pattern: '(?:\b|(?<=\\[nrt]))(?P<value>[sr]k_live_[A-Za-z0-9]{16,255})'
- id: slack-token
  severity: high
  hints: [xox, hooks.slack.com]
  pattern: '(?:\b|(?<=\\[nrt]))(?P<value>xox[abprs]-[A-Za-z0-9-]{16,255}|hooks\.slack\.com/services/[A-Za-z0-9/]{30,255})'
- id: package-token
  severity: high
  hints: [npm_, pypi-]
  pattern: '(?:\b|(?<=\\[nrt]))(?P<value>npm_[A-Za-z0-9]{36}|pypi-[\w-]{50,255})'
- id: web-token
  severity: medium
  hints: [eyj]
  pattern: '(?:(?<![\w-])|(?<=\\[nrt]))(?P<value>eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}+)'
- id: url-password
  severity: medium
  hints: ['://']
  pattern: '://[\w.%-]{0,64}:(?P<value>(?![$<{%\[])[^\s/@"''`]{3,128})@'
- id: bearer-token
  severity: medium
  hints: [bearer, basic]
  pattern: '\b(?:Bearer|Basic) (?P<value>(?=[\w.+/=-]{0,60}\d)[\w.+/=-]{20,}+)'
- id: assigned-secret
  severity: medium
  hints: [passw, pwd, secret, token, key, credential]
  pattern: '(?i)(?:password|passwd|pwd|secret|token|credentials?|(?:api|access|secret|private|signing|auth)[_-]?key)\\?["'']?(?: {0,3}: {0,3}\w{2,8})? {0,20}(?::=|=>|[=:]|\|\||\?\?) {0,20}b?\\?["''`](?P<value>(?![$<{%\[])(?!(?-i:[a-z_.:/-]{1,60}|[A-Z_]{1,60})\\?["''`])[^\s"''`]{8,255}?)\\?["''`]'
- id: assigned-password
  severity: medium
  hints: [passw]
  pattern: '(?i)(?:password|passwd)["'']? {0,20}[=:] {0,20}["''](?P<value>(?![$<{%\[])(?![^"'']{0,60}passw)[^\s"'']{5,255})["'']'
- id: configured-secret
  severity: medium
  hints: [passw, secret, token, key]
  files: ['*.yaml', '*.yml', '*.ini', '*.cfg', '*.conf', '*.properties', '*.sh', '*.md', '*.txt', 'Dockerfile*', '.npmrc', '.pypirc', credentials]
  pattern: '(?im)(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)[ \t]{0,20}[=:][ \t]{0,20}(?P<value>(?![$<{%\[!*&"''])[^\s#]{6,255})[ \t]{0,40}(?:#|$)'
- id: environment-file
  severity: medium
  hints: ['=']
  files: ['.env', '.env.*', '*.env', '.envrc']
  pattern: '(?m)^[ \t#]{0,20}(?:export )?[\w.-]{1,100}[ \t]{0,20}=[ \t]{0,20}(?P<value>"[^"]{1,8000}"|''[^'']{1,8000}''|\S.*)'
