format: 1
name: configuration
description: Build, CI, deployment, infrastructure or application settings, judged for the environment they target.
criteria:
  - id: correctness
    weight: 30
    description: The consuming tool accepts it, and it has the effect that the task or the evident intent calls for.
    levels:
      1: It does not parse, or the tool would reject it.
      2: It loads, but a wrong or missing setting defeats its main purpose.
      3: Its main purpose is met, but a secondary setting is wrong, ignored or overridden.
      4: It has the intended effect, though it relies on a deprecated form.
      5: Every setting is valid and effective, and every reference resolves.
    question: Are these settings valid and correct?
    keywords: [name, kind, apiVersion, command, entrypoint, run, path, port, env, needs, depends_on, selector, target, include, resource]
  - id: security
    weight: 30
    facts: [security, secret]
    description: Secrets stay out of it, and privilege and exposure are no wider than needed. Placeholders are not secrets.
    levels:
      1: It holds a real credential, or opens privileged access to anyone.
      2: It disables a needed protection, or grants far more access than the job takes.
      3: A permission or exposure is too wide, but exploiting it takes another foothold.
      4: Access is narrow, though a specific hardening step is missing.
      5: Secrets are referenced and every grant is minimal, or there are neither.
    question: Are these settings safe from attackers?
    keywords: [password, secret, token, key, credentials, permissions, role, policy, privileged, root, user, tls, ssl, verify, public, ingress, cidr, "0.0.0.0", debug]
  - id: reliability
    weight: 15
    description: What it configures copes with failure and load, as far as its environment requires.
    levels:
      1: A routine restart or rerun loses data that must be kept.
      2: A likely failure goes unnoticed or causes a lasting outage.
      3: Failures surface, but a needed limit, timeout or health check is missing.
      4: The needed safeguards exist, but one is poorly tuned.
      5: Failures are detected, bounded and recoverable, or nothing here affects them.
    question: Will this setup keep working when something fails?
    keywords: [timeout, retries, restart, healthcheck, livenessProbe, readinessProbe, replicas, limits, memory, cpu, volume, backup, rollback, logging, continue-on-error]
  - id: reproducibility
    weight: 15
    description: It gives the same result on another machine or another day. A lock file kept elsewhere counts as pinning.
    levels:
      1: It works only with one machine's paths or unrecorded manual steps.
      2: A main image, tool or dependency floats with no version bound.
      3: Main inputs are bounded, but a secondary one floats or is assumed to be present.
      4: Inputs are declared and bounded, with only low-risk drift possible.
      5: Inputs are pinned as tightly as their use warrants, or there are none.
    question: Will these settings work the same on another machine?
    keywords: [version, image, from, tag, latest, sha256, digest, lock, uses, ref, dependencies, install, source, provider, platform]
  - id: maintainability
    weight: 10
    description: A newcomer can find a setting, see why it has its value and change it in one place.
    levels:
      1: The effective values cannot be worked out by reading it.
      2: Copied blocks or layered overrides make a small change risky.
      3: It can be followed, but has dead entries or surprising values with no explanation.
      4: It is well grouped and named, with only local blemishes.
      5: Each value is set once, near its relatives, and explained where it would surprise.
    question: Are these settings easy to read and change?
    keywords: [description, default, variable, vars, locals, extends, template, module, profile, override, labels, todo]
checklist:
  - id: loads
    criterion: correctness
    importance: essential
    question: Is it free of errors that would make its tool reject it (yes if none can be shown)?
  - id: references_resolve
    criterion: correctness
    question: Do references to names defined in the files provided match them (yes if there are none)?
  - id: no_real_secrets
    criterion: security
    importance: essential
    question: Is it free of real plaintext credentials (placeholders and throwaway local values do not count)?
  - id: least_privilege
    criterion: security
    question: Is each grant of access limited to what the job needs (yes if there are none)?
  - id: protection_disabled
    criterion: security
    importance: pitfall
    question: Is authentication, encryption or certificate checking turned off outside local development?
  - id: failures_surface
    criterion: reliability
    question: Would a failed step or unhealthy service be noticed (yes if it runs neither)?
  - id: floating_version
    criterion: reproducibility
    importance: pitfall
    question: Does an image, action or dependency follow a moving target such as latest, with no lock?
  - id: surprises_explained
    criterion: maintainability
    importance: optional
    question: Is each surprising value explained (yes if there are none, or the format has no comments)?
